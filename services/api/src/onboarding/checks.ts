// Whether an account may go live. Pure.

export const KINDS = ["stock", "price", "content"] as const;
export type Kind = (typeof KINDS)[number];

export const CHECKS = ["connected", "orders", "warehouses", "other-writer"] as const;

export interface Check {
  readonly name: (typeof CHECKS)[number];
  readonly passed: boolean;
  readonly detail: string;
}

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
  readonly unexplained: readonly {
    readonly kind: string;
    readonly count: number;
    readonly example: string;
  }[];
}

const NO_VERDICT = {
  none: "No dry run has read the marketplace yet.",
  running: "The dry run has not finished its second reading.",
  failed: "The dry run failed. Start it again.",
  stale: "The last dry run is over a day old, or read no listing. Start it again.",
};

/** Fails with the first objection. */
function check(
  name: Check["name"],
  objections: readonly (string | false | null)[],
  otherwise: string,
): Check {
  const objection = objections.find((each) => typeof each === "string");
  return { name, passed: objection === undefined, detail: objection ?? otherwise };
}

export function judge(facts: Facts, kinds: readonly Kind[]): Check[] {
  const { fault, takesOrders, unreservedLines, goneLocations, unmappedLocations, dryRun } = facts;
  const [withStock, isReadable] = [kinds.includes("stock"), kinds.some((kind) => kind !== "content")];
  const changes = facts.unexplained.filter((each) => kinds.some((kind) => kind === each.kind));
  return [
    check(
      "connected",
      [
        !facts.connected && "The account has no credentials.",
        facts.detached && "The account is detached.",
        fault && `The marketplace refuses the account: ${fault}`,
      ],
      "The marketplace takes the credentials.",
    ),
    check(
      "orders",
      [
        takesOrders && !facts.ordersAreFresh && "The account's orders have not been read up to now.",
        withStock &&
          unreservedLines > 0 &&
          `${unreservedLines} order line(s) of linked offers reserve no stock yet.`,
        withStock &&
          facts.unreadableOrders > 0 &&
          `${facts.unreadableOrders} order(s) cannot be read. They are in the inbox.`,
      ],
      takesOrders ? "Orders are caught up." : "This marketplace has no orders.",
    ),
    check(
      "warehouses",
      withStock
        ? [
            facts.mappings === 0 && "No warehouse is mapped to a location.",
            goneLocations.length > 0 &&
              `The marketplace no longer has the location ${goneLocations.join(", ")}.`,
            unmappedLocations.length > 0 &&
              `Map ${unmappedLocations.join(", ")}, or let a dry run show that no listing has stock there.`,
            !facts.hasFigures && "The mapped warehouses have no stock figures, so no offer would get one.",
          ]
        : [],
      withStock ? "Every location with stock is mapped." : "Only stock needs mappings.",
    ),
    check(
      "other-writer",
      isReadable
        ? [
            dryRun !== "done" && NO_VERDICT[dryRun],
            ...changes.map(
              ({ kind, count, example }) =>
                `${count} ${kind} value(s) changed between the dry run's readings with no order behind it, such as ${example}. Switch off what wrote them, and start the dry run again.`,
            ),
          ]
        : [],
      isReadable
        ? "Nothing but orders changed between the dry run's two readings. A tool that wrote no change in that time would not show."
        : "Content is not checked for other writers.",
    ),
  ];
}
