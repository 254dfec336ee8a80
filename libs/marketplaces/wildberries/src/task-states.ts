// Where a task's unit is, for every pair of statuses. A wrong "freed" oversells and cannot be undone, so a unit is
// freed only where it cannot have left.

export type Fate =
  /** In the warehouse, and still sold. */
  | "open"
  | "left"
  | "delivered"
  /** Cancelled, and still in the warehouse. */
  | "freed"
  /** Cancelled after it left. */
  | "gone";

/** `by-scan` is a cancellation that reads the same before and after hand-over: gone if scanned, and else freed. */
type Rule = Fate | "by-scan";

export const SUPPLIER_STATUSES = ["new", "confirm", "complete", "cancel", "cancel_carrier"];

/** A row for each `wbStatus`, and a column for each of SUPPLIER_STATUSES. */
export const TASK_STATES: ReadonlyMap<string, readonly Rule[]> = new Map([
  // `complete` only says that the seller closed the supply, and can go back to `confirm`.
  ["waiting", ["open", "open", "open", "by-scan", "gone"]],
  ["sorted", ["left", "left", "left", "gone", "gone"]],
  ["accepted_by_carrier", ["left", "left", "left", "gone", "gone"]],
  ["sent_to_carrier", ["left", "left", "left", "gone", "gone"]],
  ["postponed_delivery", ["left", "left", "left", "gone", "gone"]],
  ["ready_for_pickup", ["left", "left", "left", "gone", "gone"]],
  ["sold", ["delivered", "delivered", "delivered", "delivered", "delivered"]],
  // `confirm` can lag behind the scan. `complete` comes before it, even to a task that was cancelled while packed.
  ["declined_by_client", ["freed", "by-scan", "by-scan", "by-scan", "gone"]],
  ["canceled_by_client", ["freed", "by-scan", "by-scan", "by-scan", "gone"]],
  ["canceled", ["freed", "by-scan", "by-scan", "by-scan", "gone"]],
  ["canceled_by_carrier", ["gone", "gone", "gone", "gone", "gone"]],
  ["defect", ["gone", "gone", "gone", "gone", "gone"]],
]);

export interface TaskStatus {
  readonly supplierStatus: string;
  readonly wbStatus: string;
}

/** Undefined for a pair that we do not know. */
export function ruleFor({ supplierStatus, wbStatus }: TaskStatus): Rule | undefined {
  return TASK_STATES.get(wbStatus)?.[SUPPLIER_STATUSES.indexOf(supplierStatus)];
}

export const labelOf = ({ supplierStatus, wbStatus }: TaskStatus): string => `${supplierStatus}/${wbStatus}`;
