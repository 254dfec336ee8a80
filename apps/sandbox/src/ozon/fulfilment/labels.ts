// Labels are made by a task, and fetched from a file host that takes no key.
import { z } from "zod";

import { type Call, Refusal, type Reply } from "../../core/call";
import type { Part } from "../../core/order-book";
import { pdfOf } from "../../core/pdf";
import { SECOND_MS } from "../../core/time";
import { integrationOf } from "../progress";
import type { OzonAccount } from "../settings";
import { badRequest, failure, int64, type Operations, parseBody } from "../wire";
import { type Desk, listedPart } from "./desk";

export const FILE_HOST = "ir.ozone.ru";

const TASK_MS = 2 * SECOND_MS;
const FILE_PATH = /^\/s3\/ord-tmp-(\d+)\/ticket-(\d+)\.pdf$/;
const SIZES_MM = { big_label: [75, 120], small_label: [58, 40] } as const;

interface Task {
  readonly type: keyof typeof SIZES_MM;
  readonly readyAtMs: number;
  readonly printed: readonly string[];
  readonly unprinted: readonly { posting_number: string; message: string }[];
}

const createRequest = z.object({ posting_numbers: z.array(z.string()).min(1).max(1000) });
const getRequest = z.object({ task_id: int64.transform(Number) });

export const sellerOfFile = (call: Call): string | undefined => FILE_PATH.exec(call.path)?.[1];

export function labelFile(account: OzonAccount, call: Call): Reply {
  const task = account.table<Task>("label-tasks").rows.get(Number(FILE_PATH.exec(call.path)?.[2]));
  if (!task || call.method !== "GET") return { status: 404, body: "NoSuchKey" };
  const [widthMm, heightMm] = SIZES_MM[task.type];
  const body = pdfOf(task.printed, widthMm, heightMm);
  return { status: 200, headers: { "content-type": "application/pdf" }, body };
}

export function labelOperations({ account }: Desk): Operations {
  const tasks = account.table<Task>("label-tasks");

  function problemOf({ state, locationId, statusChangedMs }: Part): string | undefined {
    if (state !== "packed") return "INVALID_STATE";
    if (integrationOf(account, locationId) === "non_integrated") return "HAS_INCORRECT_TPL_INTEGRATION_TYPE";
    const readyAtMs = statusChangedMs + account.scaled(account.behaviour.labelDelayMs);
    return account.now() < readyAtMs ? "The next postings aren't ready" : undefined;
  }

  return {
    "/v3/posting/fbs/package-label/create": {
      role: "Posting FBS",
      run(call) {
        const parts = parseBody(createRequest, call).posting_numbers.map((number) => {
          const part = listedPart(account, number);
          if (!part) throw badRequest("POSTING_NUMBERS_IS_INCORRECT_FOR_COMPANY");
          return part;
        });
        if (parts.every(({ state }) => state !== "packed"))
          throw badRequest("NO_POSTINGS_FOR_BATCH_DOWNLOAD");
        const printed = parts.filter((part) => !problemOf(part)).map((part) => part.id);
        const unprinted = parts.flatMap((part) => {
          const message = problemOf(part);
          return message ? [{ posting_number: part.id, message }] : [];
        });
        const readyAtMs = account.now() + account.scaled(TASK_MS);
        return {
          tasks: (["big_label", "small_label"] as const).map((type) => {
            const id = account.nextKey();
            tasks.put(id, { type, readyAtMs, printed, unprinted });
            return { task_id: id, task_type: type };
          }),
        };
      },
    },

    "/v2/posting/fbs/package-label/get": {
      role: "Posting FBS",
      run(call) {
        const id = parseBody(getRequest, call).task_id;
        const task = tasks.rows.get(id);
        if (!task) throw new Refusal(failure(404, "TASK_NOT_FOUND"));
        if (account.now() < task.readyAtMs) return { file_url: "", status: { code: "in_progress" } };
        const { printed, unprinted } = task;
        const status = {
          code: printed.length > 0 ? "completed" : "error",
          postings_count: printed.length + unprinted.length,
          printed_postings_count: printed.length,
          unprinted_postings: unprinted,
        };
        return printed.length > 0
          ? { status, file_url: `https://${FILE_HOST}/s3/ord-tmp-${account.row.sellerId}/ticket-${id}.pdf` }
          : { status, file_url: "", error: { code: "NO_POSTINGS_FOR_BATCH_DOWNLOAD", message: "" } };
      },
    },
  };
}
