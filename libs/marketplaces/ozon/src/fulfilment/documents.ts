// Labels and a carriage's papers, which Ozon makes in the background while a person waits.
import type { OrderSnapshot } from "@shelfsync/domain";
import {
  clip,
  isNumericId,
  isRefusal,
  jsonInteger,
  type Labels,
  lenient,
  listOf,
  type Printable,
  refusedError,
  SECOND_MS,
  tryParseReply,
  unknownError,
  type VendorReply,
} from "@shelfsync/ports";
import { z } from "zod";

import { type Api, numericId } from "../api";
import { ACT_STATUS_PATH, LABEL_STATUS_PATH } from "../limits";

const PATIENCE_MS = 12 * SECOND_MS;
const MOST_LOOKS = 12;
const BARCODE_WIDTH_MM = 100;
const FILE_HOSTS = /\.ozone?\.ru$/;
const MAGIC = { pdf: Buffer.from("%PDF-"), png: Buffer.from("89504e470d0a1a0a", "hex") };

const tasksSchema = z.object({
  tasks: listOf(z.object({ task_id: numericId, task_type: lenient(z.string()) })),
});
const taskSchema = z.object({
  file_url: lenient(z.string().min(1)),
  error: lenient(z.object({ code: lenient(z.string()), message: lenient(z.string()) })),
  status: z.object({
    code: z.string(),
    printed_postings_count: lenient(z.int()),
    unprinted_postings: listOf(z.object({ posting_number: z.string(), message: lenient(z.string()) })),
  }),
});
const actSchema = z.object({ result: z.object({ status: z.string() }) });
const wrappedFileSchema = z.object({ file_content: z.string() });

/** The limit on the path that `look` calls sets the pace. */
async function whenReady<T>(
  what: string,
  untilMs: number,
  look: () => Promise<T>,
  isReady: (seen: T) => boolean,
): Promise<T> {
  for (let looks = 0; looks < MOST_LOOKS && Date.now() < untilMs; looks++) {
    const seen = await look();
    if (isReady(seen)) return seen;
  }
  throw refusedError("not-ready", `Ozon is still making the ${what}. Ask again in a minute.`);
}

/** Ozon documents its files as JSON, under the media type of the file itself. */
function fileIn(reply: VendorReply, type: keyof typeof MAGIC): Buffer {
  const isFile = (bytes: Buffer): boolean => bytes.subarray(0, MAGIC[type].length).equals(MAGIC[type]);
  const raw = Buffer.from(reply.bytes);
  if (isFile(raw)) return raw;
  const unwrapped = Buffer.from(tryParseReply(wrappedFileSchema, reply)?.file_content ?? "", "base64");
  if (isFile(unwrapped)) return unwrapped;
  throw unknownError("unreadable-reply", `Ozon's file is no ${type.toUpperCase()} (HTTP ${reply.status})`);
}

async function download(api: Api, link: string): Promise<Printable> {
  const url = URL.parse(link);
  if (url?.protocol !== "https:" || !FILE_HOSTS.test(url.host))
    throw unknownError("foreign-link", "Ozon's link to the labels does not lead to Ozon");
  const path = url.pathname + url.search;
  const reply = await api.connection.call({ method: "GET", host: url.host, path, headers: {}, limits: [] });
  return { type: "pdf", bytes: fileIn(reply, "pdf") };
}

function unprinted(orderId: string, words: string): Labels["missing"][number] {
  return /aren't ready/.test(words)
    ? { orderId, code: "not-ready", message: "Ozon has a label about a minute after packing" }
    : {
        orderId,
        code: "no-label",
        message: `Ozon has labels only for packed postings that it delivers: ${clip(words)}`,
      };
}

export async function labels(api: Api, orders: readonly OrderSnapshot[]): Promise<Labels> {
  const untilMs = Date.now() + PATIENCE_MS;
  const ids = [...new Set(orders.map(({ orderId }) => orderId))];
  if (ids.length === 0) return { files: [], missing: [] };
  let tasks;
  try {
    ({ tasks } = await api.post(
      "/v3/posting/fbs/package-label/create",
      { posting_numbers: ids },
      tasksSchema,
    ));
  } catch (error) {
    if (!isRefusal(error) || !/NO_POSTINGS_FOR_BATCH_DOWNLOAD|aren't ready/.test(error.message)) throw error;
    return { files: [], missing: ids.map((id) => unprinted(id, error.message)) };
  }
  const task = tasks.items.find(({ task_type }) => task_type === "big_label") ?? tasks.items[0];
  if (!task) throw unknownError("unreadable-reply", "Ozon gave no task for the labels");

  const { status, file_url, error } = await whenReady(
    "labels",
    untilMs,
    () => api.post(LABEL_STATUS_PATH, { task_id: jsonInteger(task.task_id) }, taskSchema),
    (seen) => ["completed", "error"].includes(seen.status.code),
  );
  const reasons = new Map(status.unprinted_postings.items.map((each) => [each.posting_number, each.message]));
  const link = status.code === "completed" ? file_url : undefined;
  const missing = ids
    .filter((id) => !link || reasons.has(id))
    .map((id) => unprinted(id, reasons.get(id) || error?.message || error?.code || "no reason given"));
  if (!link) return { files: [], missing };
  if ((status.printed_postings_count ?? Infinity) < ids.length - missing.length)
    throw unknownError(
      "labels-left-out",
      "Ozon left some labels out without naming them. Ask for fewer at once.",
    );
  return { files: [await download(api, link)], missing };
}

export async function papers(api: Api, carriageIds: readonly string[]): Promise<Printable[]> {
  const untilMs = Date.now() + PATIENCE_MS;
  const files: Printable[] = [];
  for (const carriageId of carriageIds) {
    if (!isNumericId(carriageId))
      throw refusedError("invalid-carriage-id", `Ozon has no carriage ${clip(carriageId)}`);
    const body = { id: jsonInteger(carriageId) };
    const { result } = await whenReady(
      "papers",
      untilMs,
      () => api.post(ACT_STATUS_PATH, body, actSchema),
      (seen) => seen.result.status !== "in_process",
    );
    if (result.status !== "ready")
      throw refusedError(
        "no-papers",
        `Ozon has no papers for carriage ${carriageId}: ${clip(result.status)}`,
      );
    const act = fileIn(await api.file("/v2/posting/fbs/act/get-pdf", body), "pdf");
    const barcode = fileIn(await api.file("/v2/posting/fbs/act/get-barcode", body), "png");
    // A PNG's header has its width and then its height.
    const heightMm = (BARCODE_WIDTH_MM * barcode.readUInt32BE(20)) / barcode.readUInt32BE(16);
    files.push(
      { type: "pdf", bytes: act },
      { type: "png", bytes: barcode, widthMm: BARCODE_WIDTH_MM, heightMm },
    );
  }
  return files;
}
