// The chaos run's sellers and buyers, on marketplaces that behave.
import { lastOf } from "../chaos/checker/truth.ts";
import { HALFWAY_MINOR } from "../chaos/plan/price-slips.ts";
import type { Action, Task } from "../chaos/plan/task.ts";
import { planWork } from "../chaos/plan/work.ts";
import { ending } from "../chaos/rig/waiting.ts";
import type { Round } from "../chaos/run/round.ts";
import { runWorkload } from "../chaos/run/workload.ts";
import type { Part } from "./options.ts";

const SEED = 1;
const RESTOCKED_UNITS = 50;
/** The chaos run's own pace fills two cores, and the steps' times would then say little. */
const SLOWER_BY = 2;
const PLANNED_PER_PART_MS = 160_000;
/** How long the load runs undisturbed before, between and after the steps. */
export const STEADY_MS = 5000;

const BASIC: readonly Action["kind"][] = ["count", "receive", "reprice", "retitle", "buy", "ship", "cancel"];

/** `aa4f97d` measures a price only against the one before, and so lets two steps add up to a wild one. */
const suitsEveryRelease = (action: Action): boolean =>
  BASIC.includes(action.kind) && !(action.kind === "reprice" && action.value === HALFWAY_MINOR);

/** Each part has its own stretch of one plan, so that no figure comes twice. */
function tasksOf({ cast }: Round, part: Part): Task[] {
  const fromMs = part === "upgrade" ? 0 : PLANNED_PER_PART_MS;
  return planWork(SEED, cast, 2 * PLANNED_PER_PART_MS)
    .filter(({ atMs }) => atMs >= fromMs && atMs < fromMs + PLANNED_PER_PART_MS)
    .filter(({ action }) => part === "restore" || suitsEveryRelease(action))
    .map(({ atMs, seller, action }) => ({
      atMs: (atMs - fromMs) * SLOWER_BY,
      seller,
      action: "fault" in action ? { ...action, fault: undefined } : action,
    }));
}

export async function underLoad(round: Round, part: Part, work: () => Promise<void>): Promise<void> {
  const over = new AbortController();
  const load = runWorkload(round, tasksOf(round, part), over.signal).then(() => {
    if (!over.signal.aborted && !ending.signal.aborted) throw new Error(`The ${part} outlasted its load.`);
  });
  await Promise.all([load, work().finally(() => over.abort())]);
}

/** Sells one product of each seller out, or restocks it, which every account must then be told. */
export function changeEveryAccount(round: Round): Promise<void> {
  const tasks = round.sellers.flatMap((seller) =>
    seller.products
      .filter(({ role }) => role === "counted")
      .slice(0, 1)
      .map(({ sku }): Task => {
        const figures = { [sku]: lastOf(round.journal.figures, sku) === 0 ? RESTOCKED_UNITS : 0 };
        return {
          atMs: 0,
          seller,
          action: { kind: "count", figures, via: seller.tenant === round.erp?.tenant ? "erp" : "api" },
        };
      }),
  );
  return runWorkload(round, tasks, ending.signal);
}
