// Where an order stands for the person who packs. The feed lags behind a request, so both are read. Pure.

import { sortBy, sumBy } from "es-toolkit";

import type { Item } from "../api";
import { t } from "../language/text";

export type OpenOrder = Item<"GET /tenants/:tenant/orders-to-ship">;

/** After this the API takes the same request for a new one, if the order still wants it. */
const FEED_LAG_MS = 600_000;
/** As in the inbox. */
const NEARLY_LATE_MS = 3 * 3_600_000;

export type Standing =
  | NonNullable<OpenOrder["stage"]>
  | "shipping"
  | "shipped"
  | "cancelling"
  | "cancelled"
  | "answering"
  | "answered"
  | "buyer-asks"
  /** It was shipped long ago, and is listed as to pack: the feed is stuck, or the marketplace undid it. */
  | "in-doubt"
  /** It has left the list while it was selected. */
  | "closed";

export interface Order extends OpenOrder {
  readonly key: string;
  readonly standing: Standing;
}

const keyOf = ({ account, orderId }: { account: string; orderId: string }): string => `${account}/${orderId}`;

export const judged = (order: OpenOrder, nowMs: number): Order => ({
  ...order,
  key: keyOf(order),
  standing: standingOf(order, nowMs),
});

function standingOf({ request, cancellationRequested, ...order }: OpenOrder, nowMs: number): Standing {
  const stage = order.stage ?? "to-pack";
  const reported = cancellationRequested ? "buyer-asks" : stage;
  if (!request || request.state === "refused") return reported;
  const isPending = request.state === "pending";
  const isRecent = nowMs - Date.parse(request.endedAt ?? "") < FEED_LAG_MS;
  switch (request.action) {
    case "cancel":
      return isPending ? "cancelling" : "cancelled";
    case "answer-cancellation":
      if (isPending) return "answering";
      if (request.terms.accept === true) return "cancelled";
      return cancellationRequested && isRecent ? "answered" : reported;
    case "ship":
      if (isPending) return "shipping";
      if (request.terms.lines !== undefined) return reported;
      // Where the seller delivers, packed is only halfway.
      if (reported === "packed" && order.deliveredBy === "seller") return "shipped";
      if (reported !== "to-pack") return reported;
      return isRecent ? "shipped" : "in-doubt";
    case "accept-return":
    case "hand-over":
      return reported;
  }
}

export const STAGES = {
  "to-pack": t("To pack"),
  "under-way": t("Under way"),
  packed: t("Packed"),
  "handed-over": t("Handed over"),
  "on-hold": t("On hold"),
};
export type Stage = keyof typeof STAGES;

export function stageOf({ standing }: Order): Stage {
  if (standing === "buyer-asks" || standing === "in-doubt") return "on-hold";
  return standing in STAGES ? (standing as Stage) : "under-way";
}

export const isToPack = ({ standing }: Order): boolean => standing === "to-pack";

export const refusalOf = ({ request }: Order): Order["request"] =>
  request?.action === "ship" && request.state === "refused" ? request : null;

export const takesMarkingCodes = (order: Order): boolean =>
  order.needsMarkingCodes || refusalOf(order)?.code?.includes("marking-code") === true;

/** One that was packed in the portal, or refused halfway, may still lack its tracking number or its codes. */
export function canShip(order: Order): boolean {
  const { standing, request, deliveredBy } = order;
  if (standing !== "packed") return standing === "to-pack" || standing === "in-doubt";
  if (request?.action === "ship") return request.state === "refused";
  return deliveredBy === "seller" || order.needsMarkingCodes;
}

export const canCancel = ({ standing }: Order): boolean => !/^(cancelling|cancelled|closed)$/.test(standing);

export function urgencyOf({ standing, shipBy }: Order, nowMs: number): "late" | "nearly-late" | undefined {
  if (/^(handed-over|shipped|cancelling|cancelled|closed)$/.test(standing)) return undefined;
  const leftMs = Date.parse(shipBy) - nowMs;
  if (leftMs < 0) return "late";
  return leftMs < NEARLY_LATE_MS ? "nearly-late" : undefined;
}

export type PickRow = OpenOrder["picks"][number] & { readonly orders: number };

export function pickListOf(orders: readonly Order[]): PickRow[] {
  const picks = orders.flatMap(({ key, picks }) => picks.map((pick) => ({ key, pick })));
  const shelves = Map.groupBy(picks, ({ pick }) => JSON.stringify([pick.warehouse, pick.sku, pick.offerId]));
  return sortBy([...shelves], [([shelf]) => shelf]).flatMap(([, same]) =>
    same.slice(0, 1).map(({ pick }) => ({
      ...pick,
      quantity: sumBy(same, (each) => each.pick.quantity),
      orders: new Set(same.map(({ key }) => key)).size,
    })),
  );
}
