// bol would count a repeated part twice, so each shipment carries its request's reference, which is looked for first.
import type { ShipTerms } from "@shelfsync/domain";
import { type Attempt, clip, lenient, listOf, type RequestStep, unknownError } from "@shelfsync/ports";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import { type Api, replyWith } from "../api";
import { LIMITS } from "../limits";
import { awaitsAnswer, type Item, openUnits } from "../order";
import { HOW_TO_SHIP_ANYWAY } from "./cancel";
import { transportOf } from "./carriers";
import {
  cancelledUnits,
  DONE,
  doneWith,
  failureOf,
  memoOf,
  ownProcess,
  readItems,
  refused,
  shippedUnits,
  tally,
  waitForProcess,
  waiting,
  writeStep,
} from "./steps";

const PATH = "/retailer/shipments";
const NAME = "ship";
const MOST_ITEMS = 100;
const PAGE_SIZE = 50;
const LAG_RETRY_MS = 30_000;

const pageSchema = replyWith({ shipments: listOf(z.object({ shipmentReference: lenient(z.string()) })) });

/** One for each of the order's shipments. */
export async function listReferences(api: Api, orderId: string): Promise<(string | undefined)[]> {
  const request = { path: PATH, query: { "order-id": orderId }, limit: LIMITS.shipmentList };
  const references: (string | undefined)[] = [];
  for (let page = 1; ; page++) {
    const { items, unreadable } = (await api.readPage(request, page, pageSchema)).shipments;
    if (unreadable.length > 0)
      throw unknownError("unreadable", "One of the order's shipments cannot be read");
    references.push(...items.map((item) => item.shipmentReference));
    if (items.length < PAGE_SIZE) return references;
  }
}

interface Wanted {
  readonly item: Item;
  readonly quantity: number;
}

function wantedOf(items: readonly Item[], lines: ShipTerms["lines"]): Wanted[] {
  const unitsOf = (item: Item): number =>
    lines ? sumBy(lines, (line) => (line.lineId === item.orderItemId ? line.quantity : 0)) : openUnits(item);
  return items.map((item) => ({ item, quantity: unitsOf(item) })).filter(({ quantity }) => quantity > 0);
}

/** How the request ends if these units cannot be shipped, given that no shipment is ours. */
function obstacleTo(wanted: readonly Wanted[], items: readonly Item[]): RequestStep | undefined {
  const isShipped = ({ item, quantity }: Wanted): boolean =>
    openUnits(item) === 0 && cancelledUnits([item]) === 0 && shippedUnits([item]) >= quantity;
  if (wanted.length === 0 && cancelledUnits(items) > 0)
    return refused("already-cancelled", `Nothing is left to ship: bol shows ${tally(items)}.`);
  if (wanted.every(isShipped))
    return doneWith("already-shipped", "It was shipped already, so this carrier and tracking were not sent.");

  const short = wanted.find(({ item, quantity }) => quantity > openUnits(item));
  if (short) {
    const { item, quantity } = short;
    const taken = cancelledUnits([item]) > 0 ? "already-cancelled" : "already-shipped";
    return refused(
      quantity > (item.quantity ?? 0) ? "too-many-units" : taken,
      `Line ${item.orderItemId} has ${openUnits(item)} to ship, not ${quantity}: bol shows ${tally([item])}.`,
    );
  }
  const asked = wanted.filter(({ item }) => awaitsAnswer(item)).map(({ item }) => item.orderItemId);
  if (asked.length > 0)
    return refused(
      "cancellation-requested",
      `The buyer has asked to cancel line ${asked.join(", ")}. ${HOW_TO_SHIP_ANYWAY}`,
    );
  if (wanted.length > MOST_ITEMS)
    return refused("too-many-lines", `A shipment takes ${MOST_ITEMS} lines at most. Ship it in parts.`);
  return undefined;
}

export async function ship(api: Api, terms: ShipTerms, attempt: Attempt): Promise<RequestStep> {
  const { orderId, lines } = terms;
  const items = await readItems(api, orderId);
  const stranger = lines?.find(({ lineId }) => !items.some((item) => item.orderItemId === lineId));
  if (stranger)
    return refused("unknown-line", `The order has no line ${clip(stranger.lineId)} for you to ship.`);
  const wanted = wantedOf(items, lines);
  if (lines && wanted.length === 0) return refused("no-units", "The part names no units.");

  const done = terms.markingCodes ? doneWith("marking-codes-ignored", "bol takes no marking codes.") : DONE;
  const shipped = shippedUnits(items);
  const { shippedUnits: shippedBefore = 0, shipments: shipmentsBefore = 0 } = memoOf(attempt);
  const own = await ownProcess(api, NAME, attempt);
  const isShown = lines
    ? shipped >= shippedBefore + sumBy(wanted, (each) => each.quantity)
    : wanted.length === 0;
  // This spares the list, which allows few calls.
  if (own?.status === "SUCCESS" && isShown && shipped > shippedBefore) return done;

  // Processes come before the list, so that one which ends between the two is seen in the second.
  const entityIds = wanted.map(({ item }) => item.orderItemId);
  const wait = await waitForProcess(
    api,
    { name: NAME, eventType: "CREATE_SHIPMENT", entityIds },
    own,
    attempt,
  );
  if (wait) return wait;
  const references = await listReferences(api, orderId);
  const isOurs = references.includes(attempt.reference);
  if (isOurs && isShown) return done;
  // Units that left in a shipment which is not listed yet may be this very part.
  const isListBehind = shipped > shippedBefore && references.length <= shipmentsBefore;
  if (isOurs || (isListBehind && lines))
    return waiting("unconfirmed", "bol's order and its shipments do not agree yet", LAG_RETRY_MS);

  const end = obstacleTo(wanted, items) ?? failureOf(own);
  if (end) return end;
  const transport = transportOf(terms.carrier, terms.trackingNumber);
  if ("code" in transport) return refused(transport.code, transport.message);
  const orderItems = wanted.map(({ item, quantity }) => ({ orderItemId: item.orderItemId, quantity }));
  const body = { orderItems, shipmentReference: attempt.reference, transport };
  const memo = { shippedUnits: shipped, shipments: references.length };
  return writeStep(api, NAME, { method: "POST", path: PATH, body, limit: LIMITS.ship }, memo, attempt);
}
