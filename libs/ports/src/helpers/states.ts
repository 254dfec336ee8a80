// The states of orders and returns, and how a client reports one that it cannot understand.
import { createHash } from "node:crypto";

import type { UnclearItem } from "@shelfsync/domain";

import { Unreadable } from "./replies";

const NO_ID = "without-id-";

/** A meaning for each state, from the states that have each meaning. Text is split at white space. */
export function stateTable<Meaning extends string>(
  groups: Record<Meaning, string | string[]>,
): ReadonlyMap<string, Meaning> {
  const entries = Object.entries(groups) as [Meaning, string | string[]][];
  return new Map(
    entries.flatMap(([meaning, states]) =>
      (Array.isArray(states) ? states : states.trim().split(/\s+/)).map((state) => [state, meaning]),
    ),
  );
}

/** An order or return that could not be read, with whatever could be salvaged from it. Text names what it lacks. */
export function unreadableItem(
  item: Unreadable | string,
  salvaged: Partial<Pick<UnclearItem, "id" | "offerIds" | "retry">>,
): UnclearItem {
  const { raw, problem } = typeof item === "string" ? new Unreadable(null, item) : item;
  const json = JSON.stringify(raw ?? null);
  const digest = createHash("sha256").update(json).digest("hex").slice(0, 12);
  const { id = `${NO_ID}${digest}`, offerIds = "any", retry } = salvaged;
  return { id, offerIds, retry, code: "unreadable", message: `It cannot be read (${problem})` };
}

/** An order or return whose state is not in our table. Return such an order too, with its units still open. */
export function unknownState(id: string, state: string, retry?: unknown): UnclearItem {
  const message = `Shelfsync does not know the state ${state}`;
  return { id, offerIds: [], retry, code: "unknown-state", message };
}

/** Whether its id is the vendor's, so that it can be asked for. */
export const hasVendorId = ({ id }: UnclearItem): boolean => !id.startsWith(NO_ID);

/** The offers that an unclear order may have sold: those of its lines, or any if a line names none. */
export const offersOrAny = (offerIds: readonly (string | undefined)[]): UnclearItem["offerIds"] =>
  offerIds.length > 0 && offerIds.every((id) => id !== undefined) ? [...new Set(offerIds)] : "any";
