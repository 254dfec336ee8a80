// What Ozon knows of a posting beyond the core's states.
import { z } from "zod";

import type { Part } from "../core/order-book";
import type { OzonAccount } from "./settings";

export const need = z.enum(["country", "cutoff", "gtd"]);

export interface Progress {
  readonly packing?: "in-process" | "failed";
  /** How many more tries at packing end in `ship_failed`. */
  readonly failuresLeft?: number;
  /** What the seller must enter before packing, beside marking codes. */
  readonly needs?: readonly z.infer<typeof need>[];
  readonly trackingNumber?: string;
  readonly carriageId?: number;
}

export const progressOf = (account: OzonAccount, part: Part): Progress =>
  account.table<Progress>("posting-progress").rows.get(part.id) ?? {};

export function noteProgress(account: OzonAccount, part: Part, change: Progress): void {
  account.table<Progress>("posting-progress").put(part.id, { ...progressOf(account, part), ...change });
}

export const isRfbs = (account: OzonAccount, locationId: number): boolean =>
  account.behaviour.scheme === "rfbs" || account.sellerDelivers(locationId);

export const integrationOf = (account: OzonAccount, locationId: number): string =>
  isRfbs(account, locationId) ? account.behaviour.rfbsIntegration : "ozon";
