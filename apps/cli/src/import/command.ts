import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";

import type { Command } from "@commander-js/extra-typings";
import type { Item } from "@shelfsync/client";
import { isCurrencyCode, MAX_FILE_BYTES } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";

import { api } from "../api";
import { forTenant, matching, readTime, refuse, wholeNumber, withJson } from "../options";
import { print, printList } from "../output";
import { printReport } from "./describe";
import { addExportCommand } from "./export";
import { withFlagNames, withReadingFlags } from "./options";
import { addProfileCommands } from "./profiles";
import { previewImport, runImport, type ImportOptions } from "./run";

type Flags = Omit<ImportOptions, "fileName"> & { preview?: true; json?: true };

const PROGRESS_ABOVE_PRODUCTS = 1000;

/** As in catalog.is_slug. */
const readTenantId = matching(
  /^[a-z0-9][a-z0-9_-]{0,62}$/,
  "Use up to 63 lower-case letters, digits, - and _, starting with a letter or digit.",
);

function readCurrency(text: string): string {
  const code = text.toUpperCase();
  return isCurrencyCode(code) ? code : refuse("It is not an ISO 4217 code, such as RUB or EUR.");
}

export function addImportCommand(program: Command): void {
  const command = withJson(program.command("import"))
    .description("import products, prices and stock from a CSV, XLSX, XLS, YML or CommerceML file")
    .argument(
      "<file>",
      "a file with a column of SKUs or barcodes, and any of title, price, cost, stock, barcode and more",
    )
    .requiredOption("--tenant <id>", "the seller's id; a new seller also needs --currency", readTenantId);
  withReadingFlags(command)
    .option("--preview", "check the file and show its rows, but write nothing")
    .option("--profile <id>", "a saved way to read the file, which other options override")
    .option(
      "--currency <code>",
      "the currency of the prices (default: the seller's); with it, an import creates a missing seller",
      readCurrency,
    )
    .option(
      "--counted-at <time|file>",
      'when the stock was counted, as ISO with a zone, or "file" for when the file was last written; required where an ERP keeps the count',
      (text) => (text === "file" ? text : readTime(text)),
    )
    .action((path, flags) =>
      importFile(path, flags).catch((error: unknown) => {
        if (error instanceof Error) error.message = withFlagNames(error.message);
        throw error;
      }),
    );
  forTenant(program.command("imports"))
    .description("list the latest imports, and why any was refused")
    .option("--profile <id>", "only those that used this profile")
    .option("--limit <number>", "the most imports to list", wholeNumber(1, 1000), 20)
    .action(async ({ tenant, json, ...query }) => {
      const { items } = await api("GET /tenants/:tenant/imports", { params: { tenant }, query });
      printList(
        items.map((item) => ({ ...item, result: withFlagNames(describeResult(item)) })),
        ["startedAt", "id", "profile", "fileName", "status", "result"],
        "Nothing has been imported.",
        json,
      );
    });
  addProfileCommands(program);
  addExportCommand(program);
}

async function importFile(path: string, flags: Flags): Promise<void> {
  if (path.endsWith(".ndjson"))
    throw new InputError(`For a seller's whole export, use \`shelfsync offboard restore --from ${path}\`.`);
  const { bytes, writtenAt } = await readFile(path);
  const countedAt = flags.countedAt === "file" ? writtenAt.toISOString() : flags.countedAt;
  const options = { ...flags, countedAt, fileName: basename(path) };
  const report = await (flags.preview
    ? previewImport(bytes, options)
    : runImport(bytes, options, ({ savedProducts, products }) => {
        if (products > PROGRESS_ABOVE_PRODUCTS)
          console.error(`Saved ${savedProducts} of ${products} products`);
      }));
  const notices = report.notices.map(withFlagNames);
  for (const notice of notices) console.error(notice);
  print(flags.json, { ...report, notices }, printReport);
}

async function readFile(path: string): Promise<{ bytes: Buffer<ArrayBuffer>; writtenAt: Date }> {
  const unreadable = (error: unknown): never => {
    throw new InputError(`Cannot read ${path}: ${(error as Error).message}`, { cause: error });
  };
  // The time comes first: should the file be replaced meanwhile, its figures are newer than we say, never older.
  const { mtime: writtenAt } = await stat(path).catch(unreadable);
  // Stops one byte past the limit, however large the file is.
  const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES })).catch(unreadable);
  if (bytes.length > MAX_FILE_BYTES)
    throw new InputError(`${path} is larger than ${MAX_FILE_BYTES / 1e6} MB. Split it and import each part.`);
  return { bytes, writtenAt };
}

function describeResult(item: Item<"GET /tenants/:tenant/imports">): string {
  const [error] = item.errors;
  if (item.status === "running") return `${item.savedProducts} of ${item.products} saved`;
  if (error) return `${error.at}: ${error.detail}`;
  return (
    item.message ??
    `${item.newProducts} new, ${item.changedProducts} changed, ${item.unchangedProducts} unchanged, ${item.zeroedFigures} zeroed`
  );
}
