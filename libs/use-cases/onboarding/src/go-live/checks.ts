// Whether an account may go live. Pure.

import { z } from "zod";

export const KINDS = ["stock", "price", "content"] as const;
export type Kind = (typeof KINDS)[number];
export const kinds = z.array(z.enum(KINDS)).min(1).max(KINDS.length);

export const check = z.object({
  name: z.enum(["connected", "orders", "warehouses", "other-writer"]),
  passed: z.boolean(),
  detail: z.string(),
});
export type Check = z.infer<typeof check>;

export interface Facts {
  readonly connected: boolean;
  readonly detached: boolean;
  /** Why the marketplace refuses the account. */
  readonly fault: string | null;
  readonly takesOrders: boolean;
  readonly ordersAreFresh: boolean;
  /** Lines of linked offers that reserve nothing yet. */
  readonly unreservedLines: number;
  readonly unreadableOrders: number;
  readonly mappings: number;
  readonly hasFigures: boolean;
  /** Mapped, but no longer at the marketplace. */
  readonly goneLocations: readonly string[];
  /** Not mapped, and not seen to be empty. */
  readonly unmappedLocations: readonly string[];
  readonly dryRun: "none" | "running" | "failed" | "stale" | "done";
  /** By kind, the changes between the two readings that no order explains. */
  readonly unexplained: readonly { kind: Kind; count: number; example: string }[];
}

const DRY_RUN_OBJECTIONS = {
  none: "No dry run has read the marketplace yet.",
  running: "The dry run has not finished its second reading.",
  failed: "The dry run failed. Start it again.",
  stale: "The last dry run is over a day old, or read no listing. Start it again.",
};

/** Of these, the strings are objections. A check fails with its first. */
type Objections = readonly (string | false | null)[];

function toCheck(name: Check["name"], objections: Objections, otherwise: string): Check {
  const objection = objections.find((each) => typeof each === "string");
  return { name, passed: objection === undefined, detail: objection ?? otherwise };
}

export const evaluateChecks = (facts: Facts, asked: readonly Kind[]): Check[] =>
  [checkConnected, checkOrders, checkWarehouses, checkOtherWriter].map((rule) => rule(facts, asked));

function checkConnected({ connected, detached, fault }: Facts): Check {
  const objections = [
    !connected && "The account has no credentials.",
    detached && "The account is detached.",
    fault && `The marketplace refuses the account: ${fault}`,
  ];
  return toCheck("connected", objections, "The marketplace takes the credentials.");
}

function checkOrders(facts: Facts, asked: readonly Kind[]): Check {
  const { takesOrders, ordersAreFresh, unreservedLines, unreadableOrders } = facts;
  const forStock = [
    unreservedLines > 0 && `${unreservedLines} order line(s) of linked offers reserve no stock yet.`,
    unreadableOrders > 0 && `${unreadableOrders} order(s) cannot be read. They are in the inbox.`,
  ];
  const objections = [
    takesOrders && !ordersAreFresh && "The account's orders have not been read up to now.",
    ...(asked.includes("stock") ? forStock : []),
  ];
  const otherwise = takesOrders ? "Orders are caught up." : "This marketplace has no orders.";
  return toCheck("orders", objections, otherwise);
}

function checkWarehouses(facts: Facts, asked: readonly Kind[]): Check {
  if (!asked.includes("stock")) return toCheck("warehouses", [], "Only stock needs mappings.");
  const { goneLocations: gone, unmappedLocations: unmapped } = facts;
  const objections = [
    facts.mappings === 0 && "No warehouse is mapped to a location.",
    gone.length > 0 && `The marketplace no longer has the location ${gone.join(", ")}.`,
    unmapped.length > 0 &&
      `Map ${unmapped.join(", ")}, or let a dry run show that no listing has stock there.`,
    !facts.hasFigures && "The mapped warehouses have no stock figures, so no offer would get one.",
  ];
  return toCheck("warehouses", objections, "Every location with stock is mapped.");
}

function checkOtherWriter({ dryRun, unexplained }: Facts, asked: readonly Kind[]): Check {
  if (asked.every((kind) => kind === "content"))
    return toCheck("other-writer", [], "Content is not checked for other writers.");
  const changes = unexplained.find(({ kind }) => asked.includes(kind));
  const objections = [
    dryRun !== "done" && DRY_RUN_OBJECTIONS[dryRun],
    changes !== undefined &&
      `${changes.count} ${changes.kind} value(s) changed between the dry run's readings with no order behind it, such as ${changes.example}. Switch off what wrote them, and start the dry run again.`,
  ];
  const otherwise =
    "Nothing but orders changed between the dry run's two readings. A tool that wrote no change in that time would not show.";
  return toCheck("other-writer", objections, otherwise);
}
