// What the person who packs needs to know of a task.
import type { Handling, OrderSnapshot } from "@shelfsync/domain";
import { HOUR_MS } from "@shelfsync/ports";

import type { Scheme } from "./api";
import type { TaskStatus } from "./task-states";

interface Listed {
  readonly createdAt?: Date;
  readonly cargoType?: number;
  readonly requiredMeta?: readonly string[];
  readonly sellerDate?: string;
}

const OVERSIZED = 2;
/** Wildberries' API names no deadline. Sellers report 120 hours for FBS, and the DBS figure is our own caution. */
const ESTIMATED_MS: Record<Scheme, number> = { fbs: 120 * HOUR_MS, dbs: 24 * HOUR_MS };

const FBS_STAGES = new Map<string, Handling["stage"]>([
  ["new", "to-pack"],
  ["confirm", "packed"],
  ["complete", "handed-over"],
]);

export const isDbsOrder = (order: OrderSnapshot | undefined): boolean =>
  order?.handling?.deliveredBy === "seller";

const estimate = (placedAt: Date, scheme: Scheme): Handling["shipBy"] => ({
  at: new Date(Number(placedAt) + ESTIMATED_MS[scheme]),
  isEstimate: true,
});

/** The end of that day in Moscow. It comes as DD.MM.YYYY. */
function sellerDateOf({ sellerDate }: Listed): Handling["shipBy"] {
  const [, day, month, year] = /^(\d\d)\.(\d\d)\.(\d{4})$/.exec(sellerDate ?? "") ?? [];
  const atMs = year === undefined ? NaN : Date.parse(`${year}-${month}-${day}T23:59:59+03:00`);
  return Number.isNaN(atMs) ? undefined : { at: new Date(atMs), isEstimate: false };
}

/** For DBS, `requiredMeta` lists what a task can have, and only a confirmed task says what it must. */
const needsCode = ({ requiredMeta }: Listed, scheme: Scheme): boolean | undefined =>
  scheme === "fbs" ? requiredMeta?.includes("sgtin") : undefined;

export function handlingOf(task: Listed, scheme: Scheme): Handling {
  // The main list has no `sellerDate`, and its estimate must not replace the one that the list of new tasks gave.
  const mayHaveDate = scheme === "fbs" && task.cargoType === OVERSIZED && !task.requiredMeta;
  const shipBy =
    sellerDateOf(task) ?? (task.createdAt && !mayHaveDate ? estimate(task.createdAt, scheme) : undefined);
  const needsMarkingCodes = needsCode(task, scheme);
  return {
    deliveredBy: scheme === "dbs" ? "seller" : "marketplace",
    ...(shipBy && { shipBy }),
    ...(needsMarkingCodes !== undefined && { needsMarkingCodes }),
    ...(scheme === "dbs" && { hidesAddress: true }),
  };
}

/** Whether a new task says more than was stored of it, as when the main list showed it first. */
export const addsToHandling = (task: Listed, scheme: Scheme, stored: Handling | undefined): boolean =>
  (needsCode(task, scheme) === true && !stored?.needsMarkingCodes) ||
  (sellerDateOf(task) !== undefined && stored?.shipBy?.isEstimate !== false);

export function handlingAt(
  { handling, placedAt }: OrderSnapshot,
  { isDbs, supplierStatus }: TaskStatus,
): Handling {
  // A confirmed DBS task has still to be shipped.
  if (isDbs) return { ...handling, stage: "to-pack", hidesAddress: supplierStatus === "new" };
  const stage = FBS_STAGES.get(supplierStatus);
  return {
    // For an order that an earlier release stored.
    ...(!handling?.deliveredBy && { deliveredBy: "marketplace", shipBy: estimate(placedAt, "fbs") }),
    ...handling,
    ...(stage && { stage }),
  };
}
