import type { Reply } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";

import { api } from "../api";
import { follow } from "../jobs";
import type { TenantOptions } from "../options";
import { print } from "../output";

type Verdicts = Reply<"POST /tenants/:tenant/orders/acknowledge">;
type Stored = Reply<"POST /tenants/:tenant/orders/ship">;

const WAIT_MS = 120_000;

/** Prints what came of each item of a bulk write, and fails if any was rejected. */
export function report(ids: readonly string[], reply: Verdicts, json: boolean | undefined): void {
  const lines = reply.verdicts.map(({ status, detail = "" }, index) =>
    `${ids[index] ?? ""}: ${status}. ${detail}`.trimEnd(),
  );
  print(json, reply, lines);
  if (reply.rejected > 0) throw new InputError(`Rejected ${reply.rejected} of ${ids.length}.`);
}

/** The same for requests, once they have ended or two minutes have passed. They go on if the CLI is stopped. */
export async function reportRequests(
  names: readonly string[],
  reply: Stored,
  { tenant, json, wait }: TenantOptions & { wait: boolean },
): Promise<void> {
  const untilMs = Date.now() + WAIT_MS;
  const verdicts: Stored["verdicts"] = [];
  for (const verdict of reply.verdicts) {
    if (!wait || verdict.state !== "pending") {
      verdicts.push(verdict);
      continue;
    }
    const params = { tenant, id: String(verdict.requestId) };
    const { state, code, message } = await follow(
      () => api("GET /tenants/:tenant/order-requests/:id", { params }),
      (request) =>
        request.state === "pending" &&
        Date.now() < untilMs &&
        (request.message ?? "Waiting for the marketplace"),
    );
    verdicts.push({ ...verdict, state, code: code ?? verdict.code, detail: message ?? verdict.detail });
  }

  const lines = verdicts.map(({ status, state = status, requestId, detail = "" }, index) =>
    `${names[index] ?? ""}: ${state}${requestId === undefined ? "" : ` (request ${requestId})`}. ${detail}`.trimEnd(),
  );
  print(json, { ...reply, verdicts }, lines);
  const failed = reply.rejected + verdicts.filter(({ state }) => state === "refused").length;
  if (failed > 0) throw new InputError(`Refused ${failed} of ${names.length}.`);
  if (wait && verdicts.some(({ state }) => state === "pending"))
    throw new Error("Some have not ended yet, and go on. `shelfsync order requests` shows them.");
}
