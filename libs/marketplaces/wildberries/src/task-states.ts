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

const DBS_SUPPLIER_STATUSES = [
  "new",
  "confirm",
  "deliver",
  "receive",
  "reject",
  "cancel",
  "cancel_missed_call",
];

/** The seller says when a DBS unit leaves, and cannot cancel after that. */
const DBS_CANCELLED: readonly Rule[] = ["freed", "freed", "gone", "gone", "gone", "freed", "gone"];
const always = (fate: Fate): Rule[] => DBS_SUPPLIER_STATUSES.map(() => fate);

const DBS_STATES: ReadonlyMap<string, readonly Rule[]> = new Map<string, readonly Rule[]>([
  ["waiting", ["open", "open", "left", "delivered", "gone", "freed", "gone"]],
  ["ready_for_pickup", ["left", "left", "left", "delivered", "gone", "gone", "gone"]],
  ["sold", always("delivered")],
  ["declined_by_client", DBS_CANCELLED],
  ["canceled_by_client", DBS_CANCELLED],
  ["canceled", DBS_CANCELLED],
  ["canceled_by_missed_call", always("gone")],
  ["defect", always("gone")],
]);

export interface TaskStatus {
  readonly isDbs?: boolean;
  readonly isCancellable?: boolean;
  readonly supplierStatus: string;
  readonly wbStatus: string;
}

/** Undefined for a pair that we do not know. */
export function ruleFor({ isDbs, supplierStatus, wbStatus }: TaskStatus): Rule | undefined {
  if (isDbs) return DBS_STATES.get(wbStatus)?.[DBS_SUPPLIER_STATUSES.indexOf(supplierStatus)];
  return TASK_STATES.get(wbStatus)?.[SUPPLIER_STATUSES.indexOf(supplierStatus)];
}

export const labelOf = ({ supplierStatus, wbStatus }: TaskStatus): string => `${supplierStatus}/${wbStatus}`;
