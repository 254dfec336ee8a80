// What shipping, cancelling and handling a return share: a process that a switch or a fault can spoil, and the log.
import type { Call, Reply } from "../core/call";
import type { Ending, Processes } from "./processes";
import type { BolAccount } from "./settings";

export interface OrderJob {
  /** Absent if the request names nothing that exists. */
  readonly orderId: string | undefined;
  readonly step: string;
}

/** Text is why it cannot be done. */
type Plan = string | (() => { readonly entityId?: string; readonly shippedUnits?: number });

export function defineOrderWrite<Job extends OrderJob>(
  account: BolAccount,
  processes: Processes,
  eventType: string,
  plan: (job: Job, atMs: number) => Plan,
): (call: Call, job: Job, entityId: string, sku: string | undefined) => Reply {
  type Started = Job & { readonly fate: Ending["status"]; readonly ignored: boolean };
  const start = processes.define(eventType, (job: Started, atMs): Ending => {
    const { orderId: order, step, fate } = job;
    const log = (outcome: "applied" | "refused" | "ignored", shippedUnits?: number): void => {
      if (order !== undefined) account.logOrderAct({ order, step, outcome, shippedUnits });
    };
    const apply = fate === "FAILURE" ? "The request could not be processed." : plan(job, atMs);
    if (typeof apply === "string") {
      log("refused");
      return { status: "FAILURE", errorMessage: apply };
    }
    if (job.ignored || fate === "TIMEOUT") {
      log("ignored");
      return { status: fate };
    }
    const { entityId, shippedUnits } = apply();
    log("applied", shippedUnits);
    return { status: "SUCCESS", ...(entityId !== undefined && { entityId }) };
  });
  return (call, job, entityId, sku) => {
    const { orderProcessFate: fate, orderProcessMs } = account.behaviour;
    const ignored = call.ignored || call.surviving([job], () => sku).length === 0;
    return start({ ...job, fate, ignored }, entityId, orderProcessMs);
  };
}
