import {
  byTarget,
  deferred,
  isQuantity,
  jsonInteger,
  MINUTE_MS,
  NEXT_REQUEST,
  pickRequest,
  rejected,
  screen,
  type Send,
  type StockWrite,
  type StockWriter,
  type Verdict,
  type Verdicts,
} from "@shelfsync/ports";
import { uniq } from "es-toolkit";

import { type Api, isShopClosed, okSchema, type Refusal, type Request } from "./api";
import { type Layout, layoutOf, layoutWith, stockRoute } from "./layout";
import { LIMITS, MAX_BODY_BYTES, MAX_QUANTITY, OVERDUE_MS, STOCK_WRITE_ITEMS } from "./limits";
import { blamesItems, Refusals, rejectOfferId } from "./refusals";
import { StockTickets } from "./stock-tickets";

/** The most that an item takes beside its SKU, in either API. */
const ITEM_BYTES = 70;

function rejectMalformed({ offerId, quantity }: StockWrite): Verdict | undefined {
  if (isQuantity(quantity, MAX_QUANTITY)) return rejectOfferId(offerId);
  return rejected("invalid-quantity", `Yandex Market takes a whole quantity from 0 to ${MAX_QUANTITY}`);
}

function rejectLocation(layout: Layout, { location }: StockWrite): Verdict | undefined {
  if (stockRoute(layout, location)) return undefined;
  const group = layout.places.find((each) => each.warehouses.some(({ id }) => id === location));
  const message = group
    ? `Warehouse ${location} is now part of the location ${group.id}`
    : `The business has no warehouse or group ${location}`;
  return rejected("unknown-location", message);
}

// No `updatedAt` is sent: it defaults to Yandex's own time, and ours could lie in its future.
function requestFor(api: Api, campaignId: string | undefined, sent: readonly StockWrite[]): Request<unknown> {
  if (campaignId === undefined) {
    const skuItems = sent.map(({ offerId, location, quantity }) => ({
      sku: offerId,
      partnerWarehouseId: jsonInteger(location),
      count: quantity,
    }));
    const path = `/v3/${api.business}/offers/stocks/update`;
    return { path, body: { skuItems }, limit: LIMITS.stockWrites, schema: okSchema };
  }
  return {
    method: "PUT",
    path: `/v2/campaigns/${campaignId}/offers/stocks`,
    body: { skus: sent.map(({ offerId, quantity }) => ({ sku: offerId, items: [{ count: quantity }] })) },
    limit: LIMITS.stockWriteItems,
    items: sent.length,
    schema: okSchema,
  };
}

export function createStockWriter(api: Api): StockWriter {
  const layouts = layoutOf(api);
  const tickets = new StockTickets(api);
  const refusals = new Refusals<StockWrite>((write) => write.offerId);
  /** As of the last write, since `pick` cannot ask. Only the business's API takes several warehouses at once. */
  let mixesLocations = false;

  /** The most urgent write, and those that can share its request. */
  function oneRequest(writes: readonly StockWrite[]): StockWrite[] {
    let bytes = 0;
    return refusals
      .withFirst(writes)
      .filter(({ location }) => mixesLocations || location === writes[0]?.location)
      .slice(0, STOCK_WRITE_ITEMS)
      .filter(
        ({ offerId }) => (bytes += Buffer.byteLength(JSON.stringify(offerId)) + ITEM_BYTES) < MAX_BODY_BYTES,
      );
  }

  /** A refusal may only mean that the warehouses were rearranged, or that a group's shop was switched off. */
  async function hasMoved(layout: Layout, sent: readonly StockWrite[], refusal: Refusal): Promise<boolean> {
    const fresh = await layouts.refresh(`refused-${refusal.status}`);
    const routes = (from: Layout): string =>
      JSON.stringify([...new Set(sent.map((write) => write.location))].map((id) => stockRoute(from, id)));
    return routes(fresh) !== routes(layout);
  }

  async function deliver(layout: Layout, sent: readonly StockWrite[], send: Send): Promise<Verdicts> {
    const [first] = sent;
    if (!first) return new Map();
    let acceptedAtMs: number | undefined;
    const sendAndDate: Send = async (request) => {
      const reply = await send(request);
      acceptedAtMs = Date.parse(reply.headers.date ?? "") || undefined;
      return reply;
    };
    try {
      await api.call(requestFor(api, stockRoute(layout, first.location)?.campaignId, sent), sendAndDate);
    } catch (error) {
      if (!isShopClosed(error) && !blamesItems(error)) throw error;
      if (await hasMoved(layout, sent, error)) return byTarget(sent, () => deferred(error));
      if (error.status === 403) return byTarget(sent, () => rejected(error.code, error.message));
      return refusals.judge(sent, error);
    }
    refusals.release(sent);
    // There is no verdict per item and no task to ask about, so only a read can confirm these.
    return tickets.issue(sent, acceptedAtMs);
  }

  return {
    // It paces the campaigns' API too: which one applies is not known before the first write.
    limits: [LIMITS.stockWrites],
    maxItems: STOCK_WRITE_ITEMS,
    maxQuantity: MAX_QUANTITY,
    itemIntervalMs: 0,
    lateApplyMs: 5 * MINUTE_MS,
    overdueAfterMs: OVERDUE_MS,
    tickets,

    pick: (candidates) => pickRequest(candidates, rejectMalformed, oneRequest),

    async write(batch, send) {
      const verdicts: Verdicts = byTarget(batch, () => NEXT_REQUEST);
      const wellFormed = screen(verdicts, batch, rejectMalformed);
      if (wellFormed.length === 0) return verdicts;

      const layout = await layoutWith(layouts, uniq(wellFormed.map((write) => write.location)));
      mixesLocations = !layout.grouped;
      const sent = oneRequest(screen(verdicts, wellFormed, (write) => rejectLocation(layout, write)));
      return new Map([...verdicts, ...(await deliver(layout, sent, send))]);
    },
  };
}
