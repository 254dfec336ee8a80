import {
  type AnyVerdict,
  jsonInteger,
  type Send,
  type StockWrite,
  type StockWriter,
  type Verdict,
} from "@shelfsync/ports";

import { type Api, isShopClosed, okSchema, type Refusal, type Request } from "./api";
import { type Layout, layoutOf, layoutWith, stockRoute } from "./layout";
import { rejected, rejectOfferId } from "./offer-id";
import { LIMITS, MINUTE_MS, OVERDUE_MS, STOCK_WRITE_ITEMS } from "./quotas";
import { StockTickets } from "./stock-tickets";
import { blamesItems, NEXT_REQUEST, Suspects } from "./suspects";

const MAX_QUANTITY = 2_000_000_000;
/** Under 512 KB, however a KB is counted. */
const MAX_BODY_BYTES = 500_000;
/** The most that an item takes beside its SKU, in either API. */
const ITEM_BYTES = 70;

function rejectMalformed({ offerId, quantity }: StockWrite): Verdict | undefined {
  if (Number.isInteger(quantity) && quantity >= 0 && quantity <= MAX_QUANTITY) return rejectOfferId(offerId);
  return rejected("invalid-quantity", `Yandex Market takes a whole quantity from 0 to ${MAX_QUANTITY}`);
}

function rejectLocation(layout: Layout, { location }: StockWrite): Verdict | undefined {
  if (stockRoute(layout, location)) return undefined;
  const group = layout.places.find((place) => place.warehouses.some(({ id }) => id === location));
  return rejected(
    "unknown-location",
    group
      ? `Warehouse ${location} is now part of the location ${group.id}`
      : `The business has no warehouse or group ${location}`,
  );
}

// No `updatedAt` is sent: it defaults to Yandex's own time, and ours could lie in its future.
function requestFor(api: Api, campaignId: string | undefined, sent: readonly StockWrite[]): Request<unknown> {
  if (campaignId === undefined) {
    const skuItems = sent.map(({ offerId, location, quantity }) => ({
      sku: offerId,
      partnerWarehouseId: jsonInteger(location),
      count: quantity,
    }));
    return {
      path: `/v3/${api.business}/offers/stocks/update`,
      body: { skuItems },
      limit: LIMITS.stockWrites,
      schema: okSchema,
    };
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
  const suspects = new Suspects<StockWrite>((write) => write.offerId);
  /** As of the last write, since `pick` cannot ask. Only the business's API takes several warehouses at once. */
  let mixesLocations = false;

  /** The most urgent write, and those that can share its request. */
  function oneRequest(writes: readonly StockWrite[]): StockWrite[] {
    let bytes = 0;
    return suspects
      .withFirst(writes)
      .filter(({ location }) => mixesLocations || location === writes[0]?.location)
      .slice(0, STOCK_WRITE_ITEMS)
      .filter(
        ({ offerId }) => (bytes += Buffer.byteLength(JSON.stringify(offerId)) + ITEM_BYTES) < MAX_BODY_BYTES,
      );
  }

  /** A refusal may only mean that the warehouses were rearranged, or that a group's shop was switched off. */
  async function hasMoved(
    layout: Layout,
    sent: readonly StockWrite[],
    { status }: Refusal,
  ): Promise<boolean> {
    const fresh = await layouts.doubt(`refused-${status}`);
    const routes = (from: Layout): string =>
      JSON.stringify([...new Set(sent.map((write) => write.location))].map((id) => stockRoute(from, id)));
    return routes(fresh) !== routes(layout);
  }

  async function deliver(
    layout: Layout,
    sent: readonly StockWrite[],
    send: Send,
  ): Promise<Map<string, AnyVerdict>> {
    const [first] = sent;
    const all = (verdict: Verdict): Map<string, Verdict> =>
      new Map(sent.map(({ target }) => [target, verdict]));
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
      const { code, message, status } = error;
      if (await hasMoved(layout, sent, error))
        return all({ status: "deferred", code, message, retryInMs: 0 });
      return status === 403 ? all(rejected(code, message)) : suspects.judge(sent, error);
    }
    suspects.acquit(sent);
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

    pick(candidates) {
      // Malformed writes come along for their verdicts.
      const request = new Set(oneRequest(candidates.filter((write) => !rejectMalformed(write))));
      return candidates.filter((write) => request.has(write) || rejectMalformed(write));
    },

    async write(batch, send) {
      const verdicts = new Map(batch.map((write) => [write.target, rejectMalformed(write) ?? NEXT_REQUEST]));
      const waiting = (): StockWrite[] =>
        batch.filter((write) => verdicts.get(write.target) === NEXT_REQUEST);
      if (waiting().length === 0) return verdicts;

      const layout = await layoutWith(layouts, [...new Set(waiting().map((write) => write.location))]);
      mixesLocations = !layout.grouped;
      for (const write of waiting())
        verdicts.set(write.target, rejectLocation(layout, write) ?? NEXT_REQUEST);
      return new Map<string, AnyVerdict>([
        ...verdicts,
        ...(await deliver(layout, oneRequest(waiting()), send)),
      ]);
    },
  };
}
