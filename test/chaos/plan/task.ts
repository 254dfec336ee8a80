// What a seller or a buyer can do in a run, and when.
import type { Seller } from "./cast.ts";
import type { Random } from "./random.ts";
import type { FulfilmentAction } from "./story.ts";

export interface Rename {
  readonly kind: "rename";
  /** The first one, which the marketplaces, the journal and the checker keep to. */
  readonly sku: string;
  readonly newSku: string;
  readonly via: "api" | "sql";
}

export type PriceSlip =
  /** Its price is never used again, so a revert that a frozen replica carries out late finds nothing to undo. */
  | { readonly kind: "misprice"; readonly sku: string; readonly value: number; readonly change: string }
  | { readonly kind: "revert"; readonly sku: string; readonly value: number; readonly change: string };

export type Action =
  | Rename
  | FulfilmentAction
  | {
      readonly kind: "count";
      readonly figures: Readonly<Record<string, number>>;
      readonly via: "api" | "sql" | "erp";
    }
  | { readonly kind: "receive" | "reprice"; readonly sku: string; readonly value: number }
  | PriceSlip
  /** Counts a shelf that buyers draw on, and hands in the count before it, with its time. */
  | { readonly kind: "stocktake"; readonly sku: string; readonly via: "api" | "sql" }
  | { readonly kind: "retitle"; readonly sku: string; readonly title: string }
  | {
      readonly kind: "buy" | "edit-in-portal";
      readonly account: string;
      readonly sku: string;
      readonly units: number;
    }
  /** `choice` picks among the seller's open orders. */
  | { readonly kind: "ship" | "cancel"; readonly choice: number }
  | { readonly kind: "trespass"; readonly tenant: string };

export interface Task {
  readonly atMs: number;
  readonly seller: Seller;
  readonly action: Action;
}

/** One task at a random moment of each period of `meanMs`, until `longestMs`. */
export function periodicTasks(
  random: Random,
  longestMs: number,
  meanMs: number,
  seller: Seller,
  action: (period: number) => Action,
): Task[] {
  return Array.from({ length: Math.floor(longestMs / meanMs) }, (_, period) => ({
    atMs: period * meanMs + random.between(0, meanMs - 1),
    seller,
    action: action(period),
  }));
}
