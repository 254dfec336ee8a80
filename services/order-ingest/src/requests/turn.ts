// One turn of a stored request (G13): read the order, and then end the request, wait, or make one write.

import {
  doubtEndsAtMs,
  ruleOnWrite,
  type LoggedWrite,
  type OrderAction,
  type OrderSnapshot,
  type RequestEnd,
  type WriteLog,
} from "@shelfsync/domain";
import {
  asWriteFault,
  type Fulfilment,
  type NextStep,
  type RequestStep,
  type Send,
  type VendorError,
  type WriteStep,
} from "@shelfsync/ports";
import { backoffMs } from "@shelfsync/runtime";

/** In vendor time, from a request's first turn or its latest new write. */
const GIVE_UP_MS = 86_400_000;
const FIRST_LOOK_MS = 1000;
const LONGEST_LOOK_MS = 60_000;

/** Refusals that an accepted write, once it shows, would make untrue. */
const OVERTAKEN = new Set(["cancellation-requested"]);

export interface Progress {
  readonly memo?: unknown;
  readonly writes?: WriteLog;
  readonly startedAtMs?: number;
  /** Turns in a row that failed or found a write unsettled. Each makes the next wait longer. */
  readonly setbacks?: number;
}

export interface TurnRequest {
  readonly action: OrderAction;
  readonly terms: unknown;
  readonly reference: string;
  readonly progress: Progress;
  readonly stored: OrderSnapshot | undefined;
}

export interface TurnTools {
  readonly fulfilment: Fulfilment;
  readonly speed: number;
  /** The longest that a request can be on its way. */
  readonly flightMs: number;
  nowMs(): number;
  /** Its requests leave only once `progress()` is stored, and only while no `stop` covers the account. */
  sendAfterStoring(progress: () => Progress): Send;
}

export type TurnResult =
  | { readonly end: RequestEnd; readonly progress: Progress }
  | {
      readonly dueInMs: number;
      readonly progress: Progress;
      readonly code?: string;
      readonly message?: string;
      readonly fault?: VendorError;
    };

export async function takeTurn(request: TurnRequest, tools: TurnTools): Promise<TurnResult> {
  const readAtMs = tools.nowMs();
  const progress = { startedAtMs: readAtMs, ...request.progress };
  const isOverdue = readAtMs > progress.startedAtMs + GIVE_UP_MS / tools.speed;

  function lookAgain(code: string, message: string, untilMs = Infinity, from: Progress = progress) {
    const setbacks = (from.setbacks ?? 0) + 1;
    const waitMs = backoffMs(setbacks, FIRST_LOOK_MS, LONGEST_LOOK_MS) / tools.speed;
    const dueInMs = Math.max(0, Math.min(waitMs, untilMs - tools.nowMs()));
    return { dueInMs, code, message, progress: { ...from, setbacks } };
  }

  /** `isOutcome` where the refusal is what came of the accepted writes, which then need not be waited for. */
  function refuse({ code, message }: { code: string; message: string }, isOutcome = false): TurnResult {
    const untilMs = doubtEndsAtMs(progress.writes ?? {}, isOutcome ? ["unknown"] : ["unknown", "accepted"]);
    if (readAtMs < untilMs) return lookAgain(code, message, untilMs);
    return { end: { state: "refused", code, message }, progress };
  }

  const timeOut = (message: string): TurnResult =>
    refuse({ code: "timed-out", message: `It had not ended after a day, so check the portal: ${message}` });

  async function write(step: WriteStep): Promise<TurnResult> {
    const last = progress.writes?.[step.name];
    const ruling = ruleOnWrite(last, readAtMs);
    if (ruling.may === "give-up") return refuse(ruling.reason, true);
    if (ruling.may === "wait")
      return lookAgain(
        "unconfirmed",
        "It was sent, and the marketplace does not show it yet",
        ruling.untilMs,
      );
    if (isOverdue && last) return timeOut(last.reason?.message ?? "the marketplace does not show it");

    const logged = (outcome: LoggedWrite["outcome"], memo: unknown, fault?: VendorError): Progress => {
      const lateMs =
        tools.fulfilment.lateApplyMs / tools.speed + (outcome === "unknown" ? tools.flightMs : 0);
      const reason = fault && { code: fault.code, message: fault.message };
      const entry = { outcome, reason, times: (last?.times ?? 0) + 1, settlesAtMs: tools.nowMs() + lateMs };
      const writes = { ...progress.writes, [step.name]: entry };
      return { memo, writes, startedAtMs: last ? progress.startedAtMs : readAtMs };
    };
    const memo = step.memo ?? progress.memo;
    try {
      const reply = await step.send(tools.sendAfterStoring(() => logged("unknown", memo)));
      return { dueInMs: 0, progress: logged("accepted", reply ? reply.memo : memo) };
    } catch (error) {
      const fault = asWriteFault(error);
      // The refusal may only mean that it is done already, which the next reading shows.
      if (fault.kind === "refused") return { dueInMs: 0, progress: logged("refused", memo, fault) };
      if (fault.kind !== "unknown" && isOverdue) return timeOut(fault.message);
      const from = fault.kind === "unknown" ? logged("unknown", memo, fault) : progress;
      return { ...lookAgain(fault.code, fault.message, Infinity, from), fault };
    }
  }

  let step: RequestStep;
  try {
    step = await readNextStep(request, tools.fulfilment, new Date(readAtMs));
  } catch (error) {
    const fault = asWriteFault(error);
    if (fault.kind === "refused") return refuse(fault);
    const { code, message } = fault;
    return isOverdue ? timeOut(message) : { ...lookAgain(code, message), fault };
  }

  switch (step.status) {
    case "done":
      return { end: { ...step, state: "done" }, progress };
    case "refused":
      return refuse(step, !OVERTAKEN.has(step.code));
    case "write":
      return write(step);
    case "waiting": {
      const { code, message, retryInMs, memo = progress.memo } = step;
      if (isOverdue) return timeOut(message);
      return { dueInMs: retryInMs / tools.speed, code, message, progress: { ...progress, memo } };
    }
  }
}

async function readNextStep(
  { action, terms, reference, progress, stored }: TurnRequest,
  { actions }: Fulfilment,
  now: Date,
): Promise<RequestStep> {
  const next = actions[action] as NextStep<unknown> | undefined;
  if (!next)
    return { status: "refused", code: "no-such-call", message: "The marketplace has no call for this" };
  const sent = Object.keys(progress.writes ?? {});
  return next(terms, { reference, memo: progress.memo ?? null, sent, stored, now });
}
