// Makes one snapshot of an order from the list, its details and what is stored. Whatever cannot be read stays
// reserved, or holds back the offers that it may have sold: a line left out of a snapshot counts as cancelled for good.
import { type OrderLineSnapshot, type OrderSnapshot, soldQuantity } from "@shelfsync/domain";
import { type Orders, type UnclearItem, unknownState, VendorError } from "@shelfsync/ports";

import { type Api, LOCATION, readEach } from "./api";
import { handlingOf } from "./handling";
import { CURRENCY } from "./offers";
import {
  doubtAbout,
  isOurs,
  type Item,
  type ListedOrder,
  mergeItems,
  openUnits,
  type Order,
  toRetry,
} from "./order";
import {
  allOf,
  type Candidates,
  candidatesOf,
  isParkedId,
  parkedId,
  salvageCandidates,
} from "./order-offers";
import { unknownStates } from "./states";

interface Sources {
  readonly listed: ListedOrder;
  readonly details: Order | VendorError;
  /** The order as it is stored, if it has units to ship. */
  readonly stored: OrderSnapshot | undefined;
  readonly now: Date;
}

interface Doubt {
  readonly code: string;
  readonly problem: string;
  readonly offerIds: Candidates;
}

interface LineReading {
  readonly line?: OrderLineSnapshot;
  readonly doubt?: Doubt;
}

const unreadable = (problem: string, offerIds: Candidates): Doubt => ({
  code: "unreadable",
  problem,
  offerIds,
});

async function readLine(
  api: Api,
  item: Item,
  stored: OrderLineSnapshot | undefined,
  isDetailed: boolean,
): Promise<LineReading> {
  const candidates = stored && !isParkedId(stored.offerId) ? [stored.offerId] : await candidatesOf(api, item);
  const problem = doubtAbout(item);
  if (problem && item.quantity === undefined)
    return { line: stored, doubt: unreadable(problem, stored ? [] : (candidates ?? "any")) };
  // A stored line keeps its offer for good, so none is given while a search could still find it.
  if (!candidates) return { line: stored, doubt: unreadable("the search for an item's offer failed", "any") };

  const only = candidates !== "any" && candidates.length === 1 ? candidates[0] : undefined;
  const { unitPriceMinor: amountMinor } = item;
  const line = {
    lineId: item.orderItemId,
    offerId: stored?.offerId ?? only ?? parkedId(item),
    openQuantity: openUnits(item),
    shippedQuantity: item.quantityShipped ?? 0,
    ...(amountMinor !== undefined && { unitPrice: { amountMinor, currency: CURRENCY } }),
  };
  // Nor while the details, which name the offer, may still come.
  if (!stored && !isDetailed && isParkedId(line.offerId) && soldQuantity(line) > 0)
    return { doubt: unreadable("only an item's details can name its offer", candidates) };
  if (isParkedId(line.offerId) && line.openQuantity > 0 && candidates.length > 0)
    return {
      line,
      doubt: { code: "ambiguous-offer", problem: "an item names no offer", offerIds: candidates },
    };
  return { line, doubt: problem ? unreadable(problem, []) : undefined };
}

/** What the details lack, of all that the order is known to have. */
async function gapsIn(api: Api, { listed, details, stored }: Sources): Promise<Doubt[]> {
  const knownIds = [
    ...listed.orderItems.items.map((item) => item.orderItemId),
    ...(stored?.lines ?? []).map((line) => line.lineId),
  ];
  const isKnown = knownIds.length > 0 && listed.orderItems.unreadable.length === 0;
  if (details instanceof VendorError)
    return [{ code: details.code, problem: details.message, offerIds: isKnown ? [] : "any" }];
  const { items, unreadable: odd } = details.orderItems;
  if (odd.length > 0)
    return readEach(odd, async (each) => unreadable(each.problem, await salvageCandidates(api, each)));
  if (items.length === 0) return [unreadable("its details have no items", isKnown ? [] : "any")];
  const isWhole = knownIds.every((id) => items.some((item) => item.orderItemId === id));
  return isWhole ? [] : [unreadable("its details lack an item", [])];
}

function unclearOf(listed: ListedOrder, doubts: readonly Doubt[], states: string[]): UnclearItem[] {
  const { orderId: id } = listed;
  const retry = toRetry(listed);
  const [first] = doubts;
  if (!first) return states.length > 0 ? [unknownState(id, [...new Set(states)].join(", "), retry)] : [];
  const message = `It cannot be read in full (${first.problem})`;
  return [{ id, code: first.code, message, offerIds: allOf(doubts.map((each) => each.offerIds)), retry }];
}

/** Undefined unless every item has its time. */
function lastChangeOf(items: readonly Item[]): Date | undefined {
  const timeMs = Math.max(...items.map((item) => item.latestChangedDateTime?.getTime() ?? NaN));
  return Number.isFinite(timeMs) ? new Date(timeMs) : undefined;
}

export async function readOrder(api: Api, sources: Sources): Promise<Required<Orders>> {
  const { listed, details, stored, now } = sources;
  const { orderId } = listed;
  const detailed = details instanceof VendorError ? undefined : details;
  const items = mergeItems(listed.orderItems.items, detailed?.orderItems.items ?? []);
  const ours = items.filter(isOurs);
  const storedLines = new Map(stored?.lines.map((line) => [line.lineId, line]));
  const detailedIds = new Set(detailed?.orderItems.items.map((item) => item.orderItemId));
  const readings = await readEach(ours, (item) =>
    readLine(api, item, storedLines.get(item.orderItemId), detailedIds.has(item.orderItemId)),
  );
  for (const item of items) storedLines.delete(item.orderItemId);
  const lines = [...readings.flatMap(({ line }) => line ?? []), ...storedLines.values()];

  const doubts = [...(await gapsIn(api, sources)), ...readings.flatMap(({ doubt }) => doubt ?? [])];
  const unclear = unclearOf(listed, doubts, ours.flatMap(unknownStates));
  if (lines.length === 0 && !stored)
    return { orders: [], unclear, settledIds: unclear.length > 0 ? [] : [orderId] };

  const isOpen = lines.some((line) => line.openQuantity > 0);
  const isActive = isOpen || doubts.length > 0 || lines.some((line) => line.shippedQuantity > 0);
  const placedAt = detailed?.orderPlacedDateTime ?? listed.orderPlacedDateTime ?? stored?.placedAt ?? now;
  const order: OrderSnapshot = {
    orderId,
    placedAt,
    shippedBy: detailed && lastChangeOf([...listed.orderItems.items, ...detailed.orderItems.items]),
    location: LOCATION,
    status: isActive ? "active" : "cancelled",
    vendorStatus: isOpen ? "OPEN" : "HANDLED",
    lines,
    handling: handlingOf(lines, ours, placedAt),
  };
  return { orders: [order], unclear, settledIds: [] };
}
