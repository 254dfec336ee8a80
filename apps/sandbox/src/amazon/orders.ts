// Orders 2026-01-01. The core's parts of one order are its packages and its cancelled units.
import { z } from "zod";

import { decimal, ok, timeMs } from "../core/call";
import { buyerOf, firstSku, hasLeft, type Part, unitsOf } from "../core/order-book";
import type { Table } from "../core/store";
import { DAY_MS, iso, MINUTE_MS } from "../core/time";
import { isFbaOnly, type Listings } from "./listings";
import { type AmazonAccount, type Country, STORES } from "./settings";
import { commaList, type Operation, parse, rate, refuse } from "./wire";

const ORDERS = "/orders/2026-01-01/orders";
const LAG_MS = 2 * MINUTE_MS;
const HANDLING_MS = 2 * DAY_MS;

const filters = z.object({
  createdAfter: timeMs.optional(),
  createdBefore: timeMs.optional(),
  lastUpdatedAfter: timeMs.optional(),
  lastUpdatedBefore: timeMs.optional(),
  fulfillmentStatuses: commaList.optional(),
  fulfilledBy: commaList.optional(),
});
const options = z.object({
  includedData: commaList.default([]),
  maxResultsPerPage: z.coerce.number().int().min(1).max(100).default(100),
  paginationToken: z.string().optional(),
});

export const storeOfOrder = (listings: Listings, part: Part): Country => listings.firstStore(firstSku(part));

const updatedMsOf = (parts: Part[]): number => Math.max(...parts.map((part) => part.statusChangedMs));

/** What the seller confirmed, by the key of the part that it shipped. */
interface Confirmation {
  readonly packageReferenceId: string;
  readonly carrier: string;
  readonly trackingNumber: string;
}
export const confirmationsOf = (account: AmazonAccount): Table<Confirmation> =>
  account.table("confirmations");

export const itemIdOf = (account: AmazonAccount, part: Part, sku: string): string =>
  `${part.orderKey}${account.offers.require(sku).key}`;

export const isOpen = ({ state }: Part): boolean => state === "new" || state === "packed";

/** The order's first part, once the API knows of it. */
export function listedOrder(account: AmazonAccount, orderId: string): Part | undefined {
  const first = account.orders.part(orderId);
  return first?.orderId === orderId && first.listedMs <= account.now() ? first : undefined;
}

function recipientOf({ behaviour }: AmazonAccount, first: Part, countryCode: string): object {
  const { name, phone, city, address, comment } = buyerOf(first.orderKey);
  if (behaviour.addresses === "withheld") return { deliveryAddress: { city, countryCode } };
  return {
    deliveryAddress: { name, phone, addressLine1: address, postalCode: "1011 AB", city, countryCode },
    deliveryPreference: { addressInstruction: comment },
  };
}

function cancellationOf(parts: Part[], isCancelled: boolean): object | undefined {
  const isAsked = parts.some((part) => part.cancellationRequestedMs !== undefined);
  if (!isAsked && !isCancelled) return undefined;
  const { by, reason } = parts.findLast((part) => part.cancellation)?.cancellation ?? {};
  const cancelReason = reason === "out-of-stock" ? "NoInventory" : reason;
  return {
    cancellationRequest: isAsked ? { requester: "BUYER" } : undefined,
    cancellationExecution: isCancelled
      ? { cancelledBy: by === "seller" ? "MERCHANT" : "BUYER", cancelReason }
      : undefined,
  };
}

export function statusOf({ behaviour }: AmazonAccount, parts: Part[]): string {
  const wanted = parts.filter((part) => part.state !== "cancelled");
  if (wanted.length === 0) return "CANCELLED";
  if (wanted.every((part) => hasLeft(part.state))) return "SHIPPED";
  if (wanted.some((part) => hasLeft(part.state))) return "PARTIALLY_SHIPPED";
  const isPending = behaviour.newOrders === "pending" && wanted.every((part) => part.state === "new");
  return isPending ? "PENDING" : "UNSHIPPED";
}

export function orderOperations(account: AmazonAccount, listings: Listings): Operation[] {
  const confirmations = confirmationsOf(account);
  const partsOf = (first: Part): Part[] => account.orders.partsOf(first.orderId);
  const channelOf = (first: Part): string =>
    isFbaOnly(listings.get(firstSku(first))) ? "AMAZON" : "MERCHANT";

  function orderOf(first: Part, included: string[]): object {
    const parts = partsOf(first);
    const country = storeOfOrder(listings, first);
    const { id: marketplaceId, currency: currencyCode } = STORES[country];
    if (included.includes("RECIPIENT") && account.behaviour.addresses === "denied")
      refuse(403, "Access to the resource is denied");
    const given = (name: string, data: object | undefined): object | undefined =>
      included.includes(name) ? data : undefined;
    const left = parts.filter((part) => part.shippedMs !== undefined);
    const kept = parts.filter((part) => part.state !== "cancelled" || left.includes(part));
    const cleared = account.behaviour.cancelClearsFulfilled && statusOf(account, parts) === "CANCELLED";
    const itemId = (sku: string): string => itemIdOf(account, first, sku);
    const prices = new Map(parts.flatMap((part) => part.lines).map((line) => [line.sku, line.priceMinor]));
    return {
      orderId: first.orderId,
      createdTime: iso(first.placedMs),
      lastUpdatedTime: iso(updatedMsOf(parts)),
      salesChannel: { channelName: "AMAZON", marketplaceId },
      programs: account.behaviour.shipPlus ? ["FBM_SHIP_PLUS"] : undefined,
      recipient: given("RECIPIENT", recipientOf(account, first, country === "UK" ? "GB" : country)),
      buyer: given("BUYER", { buyerName: buyerOf(first.orderKey).name }),
      fulfillment: given("FULFILLMENT", {
        fulfillmentStatus: statusOf(account, parts),
        fulfilledBy: channelOf(first),
        shipByWindow: { latestDateTime: iso(first.placedMs + HANDLING_MS) },
      }),
      orderItems: [...prices].map(([sku, priceMinor]) => ({
        orderItemId: itemId(sku),
        quantityOrdered: unitsOf(kept, sku) || unitsOf(parts, sku),
        programs: first.marked ? ["TRANSPARENCY"] : undefined,
        product: { sellerSku: sku, price: { unitPrice: { amount: decimal(priceMinor), currencyCode } } },
        fulfillment: given("FULFILLMENT", {
          quantityFulfilled: cleared ? 0 : unitsOf(left, sku),
          quantityUnfulfilled: unitsOf(kept, sku) - unitsOf(left, sku),
        }),
        cancellation: given(
          "CANCELLATION",
          cancellationOf(
            parts.filter((part) => unitsOf([part], sku) > 0),
            unitsOf(kept, sku) === 0,
          ),
        ),
      })),
      packages: given(
        "PACKAGES",
        left.map(({ key, state, lines }) => ({
          packageReferenceId: String(key),
          trackingNumber: `PORTAL${key}`,
          ...confirmations.rows.get(key),
          ...(account.behaviour.packageIds === "amazons" && { packageReferenceId: String(key) }),
          packageStatus: { status: state === "cancelled" ? "UNDELIVERABLE" : state.toUpperCase() },
          packageItems: lines.map(({ sku, quantity }) => ({ orderItemId: itemId(sku), quantity })),
        })),
      ),
    };
  }

  return [
    {
      route: `GET ${ORDERS}`,
      rate: rate(0.0056, 20),
      run(call) {
        const asked = parse(filters, call.query);
        const { includedData, maxResultsPerPage, paginationToken } = parse(options, call.query);
        const nowMs = account.now();
        const byCreation = asked.createdAfter !== undefined;
        const fromMs = asked.createdAfter ?? asked.lastUpdatedAfter;
        const otherKind = byCreation
          ? (asked.lastUpdatedAfter ?? asked.lastUpdatedBefore)
          : asked.createdBefore;
        if (fromMs === undefined || otherKind !== undefined)
          refuse(400, "Filter by creation or by last update");
        const latestMs = Math.floor(nowMs - account.scaled(LAG_MS));
        const seal = Buffer.from(JSON.stringify(asked)).toString("base64url");
        const [sealed = seal, ...position] = paginationToken?.split(".") ?? [];
        const [
          toMs = asked.createdBefore ?? asked.lastUpdatedBefore ?? latestMs,
          afterKey = 0,
          issuedMs = nowMs,
        ] = position.map(Number);
        if (toMs > latestMs || toMs < fromMs) refuse(400, "The period must end at least two minutes ago");
        if (sealed !== seal || nowMs - issuedMs > account.scaled(DAY_MS))
          refuse(400, "Invalid paginationToken");

        const index = byCreation ? account.orders.byPlaced : account.orders.byStatusChange;
        const orderIds = new Set([...index.range({ from: fromMs, to: toMs })].map((part) => part.orderId));
        const found = [...orderIds]
          .flatMap((orderId) => account.orders.part(orderId) ?? [])
          .filter(
            (first) =>
              first.key > afterKey &&
              first.listedMs <= nowMs &&
              (byCreation || updatedMsOf(partsOf(first)) <= toMs) &&
              (asked.fulfillmentStatuses?.includes(statusOf(account, partsOf(first))) ?? true) &&
              (asked.fulfilledBy?.includes(channelOf(first)) ?? true),
          )
          .sort((a, b) => a.key - b.key);
        const page = found.slice(0, account.orderPageSize(maxResultsPerPage));
        const nextToken = [seal, toMs, page.at(-1)?.key, Math.floor(nowMs)].join(".");
        return ok({
          orders: call.surviving(page, firstSku).map((first) => orderOf(first, includedData)),
          pagination: found.length > page.length ? { nextToken } : undefined,
          [byCreation ? "createdBefore" : "lastUpdatedBefore"]: iso(toMs),
        });
      },
    },
    {
      route: `GET ${ORDERS}/*`,
      rate: rate(0.5, 30),
      run(call, orderId) {
        const first = listedOrder(account, orderId) ?? refuse(404, "There is no such order");
        account.logOrderAct({ order: orderId, step: "read" });
        return ok({ order: orderOf(first, parse(options, call.query).includedData) });
      },
    },
  ];
}
