// Where a unit is, for every state that bol gives. A state that is not here goes to a person.
import { clip } from "@shelfsync/ports";

export const STATES = {
  /** Whose warehouse the unit comes from. */
  fulfilmentMethod: { FBR: "ours", FBB: "bol's" },
  /** Only the list has this. An item's counts say how many of its units have shipped or were cancelled. */
  fulfilmentStatus: { OPEN: "some-to-ship", HANDLED: "none-to-ship" },
  /** The first six are the seller's to choose. bol sets the rest, and its schema does not list them. */
  handlingResult: {
    RETURN_RECEIVED: "back",
    EXCHANGE_PRODUCT: "back",
    RETURN_DOES_NOT_MEET_CONDITIONS: "back",
    REPAIR_PRODUCT: "back",
    STILL_APPROVED: "back",
    CUSTOMER_KEEPS_PRODUCT_PAID: "away",
    STILL_RECEIVED: "back",
    EXCESSIVE_RETURN: "back",
    CUSTOMER_KEEPS_PRODUCT_FREE_OF_CHARGE: "away",
    RETURN_ITEM_LOST: "away",
    EXPIRED: "away",
    CANCELLED_BY_CUSTOMER: "away",
    FAILED_TO_COLLECT_BY_TRANSPORTER: "away",
    FAILED_TO_CREATE_SHIPPING_LABEL: "away",
  },
  /** Whether a return's `handlingResult` stands. While it does not, the unit may still come back. */
  processingResult: { ACCEPTED: "stands", CANCELLED: "stands", PENDING: "open", REJECTED: "open" },
} as const;

type States = typeof STATES;

export function meaningOf<Field extends keyof States>(
  field: Field,
  state: string | undefined,
): States[Field][keyof States[Field]] | undefined {
  const table = STATES[field];
  return state !== undefined && Object.hasOwn(table, state) ? table[state as keyof typeof table] : undefined;
}

/** Those of these states that are given and are not in the table, each with its field. */
export const unknownStates = (given: Partial<Record<keyof States, string>>): string[] =>
  (Object.keys(STATES) as (keyof States)[]).flatMap((field) => {
    const state = given[field];
    return state === undefined || Object.hasOwn(STATES[field], state) ? [] : `${field} ${clip(state)}`;
  });
