// Waiting for the jobs that the API runs in the background.

import type { Reply } from "@shelfsync/client";
import { sleep } from "@shelfsync/runtime";

import { api } from "./api";
import { printable } from "./output";

export type AccountParams = Readonly<Record<"tenant" | "account", string>>;

type Pull = Reply<"GET /tenants/:tenant/accounts/:account/pull">;

/** Polls until `describe` gives false, and shows its progress to a person. The job goes on if the CLI is stopped. */
export async function follow<Status>(
  read: () => Promise<Status>,
  describe: (status: Status) => string | false,
): Promise<Status> {
  let shown: string | undefined;
  for (let delayMs = 100; ; delayMs = Math.min(2000, delayMs * 1.5)) {
    const status = await read();
    const line = describe(status);
    if (line === false) return status;
    if (line !== shown && process.stderr.isTTY) console.error(printable(line));
    shown = line;
    await sleep(delayMs);
  }
}

export const describeJob = ({ step, progress, error }: Pick<Pull, "step" | "progress" | "error">): string =>
  `${step ?? ""}: ${progress}${error ? `, trying again after: ${error}` : ""}`;

export async function awaitPull(params: AccountParams): Promise<Pull> {
  const pull = await follow(
    () => api("GET /tenants/:tenant/accounts/:account/pull", { params }),
    (status) => status.state === "running" && describeJob(status),
  );
  if (pull.state === "failed") throw new Error(pull.error ?? "");
  return pull;
}

export async function pullOffers(params: AccountParams, createProducts = false): Promise<Pull> {
  await api("POST /tenants/:tenant/accounts/:account/pull", { params, body: { createProducts } });
  return awaitPull(params);
}
