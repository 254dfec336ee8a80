// Answers 1C's calls once they are authenticated. A reply's first line is the protocol's word.

import { requirePermissions, WHOLE_PRODUCTS, type Context, type Permitted } from "@shelfsync/context";
import { quote } from "@shelfsync/import";
import { InputError, sleep } from "@shelfsync/runtime";

import type { SourceKey } from "../kind";
import { saveSource } from "../manage";
import { cueSource, noteFault, readSourceRows } from "../queries";
import { queueJob, readJob } from "./catalog/job-queries";
import { confirmOrders, giveOrders } from "./orders/give";
import { commerceMlSettings, type Settings } from "./settings";
import { dropUploads } from "./uploads/queries";
import { MAX_PART_BYTES, receivePart } from "./uploads/receive";

const DEFAULT_ID = "1c";
/** 1C asks again at once after `progress`, so the reply waits a little for the end. */
const [POLLS_PER_CALL, POLL_EVERY_MS] = [15, 200];

export interface ExchangeCall {
  readonly caller: Permitted;
  readonly tenantId: string;
  /** Tells one `checkauth` from the next. It is empty for a client that keeps no cookie. */
  readonly exchangeId: string;
  readonly query: Readonly<Partial<Record<"type" | "mode" | "filename" | "version", string>>>;
  readonly body: Buffer;
}

export type ExchangeReply = string | { readonly xml: Buffer; readonly encoding: string };

/** Throws an InputError for a `failure`. */
export async function answerExchange(context: Context, call: ExchangeCall): Promise<ExchangeReply> {
  const { type = "", mode = "" } = call.query;
  if (type !== "catalog" && type !== "sale")
    throw new InputError(`The type ${quote(type)} is not served. There are catalog and sale.`);
  // Its files are imported later, when nothing is known of the key, and any of them may hold whole products.
  requirePermissions(
    call.caller,
    type === "sale" ? ["orders"] : WHOLE_PRODUCTS,
    `An exchange of the type ${type}`,
  );
  const { key, settings } = await ensureSource(context, call);
  if (settings.paused) throw new InputError(`The source ${key.id} is paused in Shelfsync.`);
  const { database } = context;

  switch (`${type} ${mode}`) {
    case "catalog checkauth":
    case "sale checkauth":
      return "success";
    case "catalog init":
      await dropUploads(database, key);
      return `zip=yes\nfile_limit=${MAX_PART_BYTES}`;
    case "catalog file":
      return receivePart(database, key, fileNameOf(call), call.body).catch(async (error: unknown) => {
        if (error instanceof InputError) await noteFault(database, key, error.message);
        throw error;
      });
    case "catalog import":
      return importFile(context, key, fileNameOf(call));
    case "catalog deactivate":
      return "success\nNothing was taken off sale: what an exchange omits keeps its stock.";
    case "catalog complete":
      await dropUploads(database, key);
      return "success";
    case "sale init":
      return `zip=no\nfile_limit=${MAX_PART_BYTES}`;
    case "sale query":
      return giveOrders(database, key, settings, call);
    case "sale success":
      return confirmOrders(database, key, settings, call);
    case "sale file":
    case "sale import":
      return "success\n1C's own orders and changes to orders are not used, and were not stored.";
    default:
      throw new InputError(`The mode ${quote(mode)} is not served for the type ${type}.`);
  }
}

async function ensureSource(
  context: Context,
  { caller, tenantId }: ExchangeCall,
): Promise<{ key: SourceKey; settings: Settings }> {
  const row = (await readSourceRows(context.database, tenantId)).find(({ kind }) => kind === "commerceml");
  const key = { tenantId, id: row?.id ?? DEFAULT_ID };
  const settings = commerceMlSettings.parse(row?.settings ?? { kind: "commerceml" });
  if (!row) await saveSource(context, caller, key, settings);
  return { key, settings };
}

/** It is only ever compared, and is never a path here. */
function fileNameOf({ query: { filename = "" } }: ExchangeCall): string {
  if (!/^\P{Cc}{1,300}$/u.test(filename)) throw new InputError("Give a `filename` of up to 300 characters.");
  return filename.replaceAll("\\", "/");
}

async function importFile({ database, signal }: Context, key: SourceKey, name: string): Promise<string> {
  const id = await queueJob(database, key, name);
  if (id === undefined) throw new InputError(`${quote(name)} has not been sent in this exchange.`);
  for (let poll = 0; poll < POLLS_PER_CALL && !signal.aborted; poll++) {
    const { status, message } = await readJob(database, id);
    if (status === "failed") throw new InputError(message);
    if (status === "done") return `success\n${message}`;
    if (poll === 0) await cueSource(database, key);
    await sleep(POLL_EVERY_MS, signal);
  }
  return `progress\nImporting ${name}.`;
}
