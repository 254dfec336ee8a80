// Where a unit is, for every state that Amazon gives an order, a package or a return.

export const STATES = {
  /** `fulfillmentStatus`. Of an `open` order, the units that Amazon counts as fulfilled have left. */
  order: {
    PENDING_AVAILABILITY: "open",
    PENDING: "open",
    UNSHIPPED: "open",
    PARTIALLY_SHIPPED: "open",
    SHIPPED: "left",
    CANCELLED: "cancelled",
    // Meant only for orders that Amazon ships, so on one of ours it says nothing of the unit.
    UNFULFILLABLE: "unclear",
  },
  fulfilledBy: { MERCHANT: "ours", AMAZON: "not-ours" },
  package: {
    PENDING: "here",
    CANCELLED: "here",
    SHIPPED: "left",
    IN_TRANSIT: "left",
    UNDELIVERABLE: "left",
    DELIVERED: "delivered",
  },
  /** `detailedStatus`. A package that came back has still left: only a person restocks it. */
  packageDetail: {
    PENDING_SCHEDULE: "here",
    PENDING_PICK_UP: "here",
    PENDING_DROP_OFF: "here",
    LABEL_CANCELLED: "here",
    PICKED_UP: "left",
    DROPPED_OFF: "left",
    AT_ORIGIN_FC: "left",
    AT_DESTINATION_FC: "left",
    OUT_FOR_DELIVERY: "left",
    REJECTED_BY_BUYER: "left",
    UNDELIVERABLE: "left",
    RETURNING_TO_SELLER: "left",
    RETURNED_TO_SELLER: "left",
    LOST: "left",
    DAMAGED: "left",
    DELIVERED: "delivered",
  },
  /** `Return request status`, in lower case and without spaces. Amazon publishes no list. */
  return: {
    approved: "coming",
    completed: "coming",
    // It may have ended either way, and a return restocks nothing until a person has seen the goods.
    closed: "coming",
    pending: "with-buyer",
    pendingapproval: "with-buyer",
    cancelled: "with-buyer",
    canceled: "with-buyer",
    rejected: "with-buyer",
    denied: "with-buyer",
  },
} as const;

/** Undefined for a state that the table lacks. */
export function whereIs<Where>(table: Readonly<Record<string, Where>>, state = ""): Where | undefined {
  return Object.hasOwn(table, state) ? table[state] : undefined;
}
