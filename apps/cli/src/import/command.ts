import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";

import { isCurrencyCode, MAX_FILE_BYTES } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";
import type { Command } from "commander";

import { api, forTenant, withJson, type TenantOptions } from "../api";
import { printJson, printList } from "../output";
import { printReport } from "./describe";
import { addExportCommand } from "./export";
import { readTime, refuse, wholeNumber, withFlagNames, withReadingFlags } from "./options";
import { addProfileCommands } from "./profiles";
import { previewImport, runImport, type ImportOptions } from "./run";

const PROGRESS_ABOVE_PRODUCTS = 1000;

export function addImportCommand(program: Command): void {
  const command = program
    .command("import")
    .description("import products, prices and stock from a CSV or XLSX file")
    .argument(
      "<file>",
      "with a column of SKUs, and any of title, price, cost, stock, warehouse, barcode and more",
    )
    .requiredOption("--tenant <id>", "the seller; a new one needs --currency", (id) =>
      // As in catalog.is_slug.
      /^[a-z0-9][a-z0-9_-]{0,62}$/.test(id)
        ? id
        : refuse("Use up to 63 lower-case letters, digits, - and _, starting with a letter or digit."),
    )
    .option("--preview", "check the file and show its rows, but write nothing")
    .option("--profile <id>", "a saved way to read it; other flags go over it")
    .option(
      "--currency <code>",
      "of the prices (default: the tenant's); with it, an import creates a tenant that is not there",
      (code) =>
        isCurrencyCode(code.toUpperCase())
          ? code.toUpperCase()
          : refuse("It is not an ISO 4217 code, such as RUB or EUR."),
    )
    .option(
      "--counted-at <time|file>",
      'when the stock was counted, as ISO with a zone, or "file" for when the file was last written; required where an ERP keeps the count',
      (text) => (text === "file" ? text : readTime(text)),
    );
  withJson(withReadingFlags(command)).action((path: string, flags: Flags) =>
    importFile(path, flags).catch((error: unknown) => {
      if (error instanceof Error) error.message = withFlagNames(error.message);
      throw error;
    }),
  );
  forTenant(program.command("imports"))
    .description("list the latest imports, and why any was refused")
    .option("--profile <id>", "only this profile's")
    .option("--limit <number>", "how many", wholeNumber(1, 1000), 20)
    .action(listImports);
  addProfileCommands(program);
  addExportCommand(program);
}

interface Flags extends Omit<ImportOptions, "fileName"> {
  readonly preview?: boolean;
  readonly json?: boolean;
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
  if (flags.json) printJson({ ...report, notices });
  else printReport(report);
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

async function listImports({
  tenant,
  json,
  profile,
  limit,
}: TenantOptions & { profile?: string; limit: number }): Promise<void> {
  const { items } = await api("GET /tenants/:tenant/imports", {
    params: { tenant },
    query: { profile, limit },
  });
  const rows = items.map((item) => {
    const [error] = item.errors;
    const result =
      item.status === "running"
        ? `${item.savedProducts} of ${item.products} saved`
        : error
          ? `${error.at}: ${error.detail}`
          : (item.message ??
            `${item.newProducts} new, ${item.changedProducts} changed, ${item.unchangedProducts} unchanged, ${item.zeroedFigures} zeroed`);
    return { ...item, result: withFlagNames(result) };
  });
  printList(
    rows,
    ["startedAt", "id", "profile", "fileName", "status", "result"],
    "Nothing has been imported.",
    json,
  );
}
