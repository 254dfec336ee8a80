// What sellers asked to be done with their orders.
import type { Ask, Journal, Wish } from "./evidence.ts";

export const orderOf = ({ account, orderId }: Pick<Wish, "account" | "orderId">): string =>
  `${orderId} on ${account}`;

/** The same for a repeat. */
export const nameOf = (wish: Wish): string =>
  `${wish.action} ${wish.part ? `part ${wish.part.parcel} of ` : ""}${orderOf(wish)}`;

export const distinct = <Item extends Wish>(wishes: readonly Item[]): Item[] => [
  ...new Map(wishes.map((wish) => [nameOf(wish), wish])).values(),
];

/** A restore loses what was stored after its backup began, and nothing else. */
export const mayBeLost = ({ restores }: Journal, { begunMs, doneMs }: Ask): boolean =>
  restores.some(({ backupMs, fromMs }) => doneMs >= backupMs && begunMs < fromMs);
