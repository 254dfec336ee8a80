// What to send to each route, naming the other seller's rows. A route that takes a body must be here.

import { stackAddresses } from "../../stack";

/** By the route's path after the tenant. */
export const queriesOf = ({ account }) => ({
  explain: "?sku=THEIRS",
  timeline: "?sku=THEIRS&from=2020-01-01T00:00:00Z",
  inbox: `?account=${account}&cause=price-held&code=step-too-large`,
});

/** `channel` is the caller's own. */
export function bodiesOf({ shop, account, requestId }, channel) {
  const one = (item) => ({ items: [item] });
  const sku = { sku: "THEIRS" };
  const listing = { account, offerId: "THEIRS" };
  const rule = { account, kind: "tag", name: "theirs" };
  const holiday = { startsAt: "2099-07-01T00:00:00Z" };
  const rate = { fromCurrency: "RUB", toCurrency: "EUR", validFrom: "2020-01-01T00:00:00Z" };
  const override = { ...sku, account, offerId: "" };
  const order = { account: "theirs-shop", orderId: "THEIRS-OPEN" };
  const returned = { account: "theirs-shop", returnId: "THEIRS" };
  const url = `${stackAddresses().sandboxUrl}/ours`;
  const file = JSON.stringify({ sellers: { [shop.id]: { name: "Taken" } } });
  const csv = Buffer.from("sku,price,on_hand\nTHEIRS-SOLD,1,1\n");
  const connection = { marketplace: "ozon", sandbox: true };
  return {
    "PATCH /tenants/:tenant": { name: "Ours" },
    "PATCH accounts/:account": { stockBuffer: 7 },
    "PUT accounts/:account/markup-bands": { items: [] },
    "PUT accounts/:account/credentials": { ...connection, credentials: channel.credentials },
    "POST accounts/:account/consent": connection,
    "PUT accounts/:account/warehouse-mappings": { items: [] },
    "POST accounts/:account/pull": {},
    "POST accounts/:account/triage": one({ offerId: "THEIRS-STRAY", action: "ignore" }),
    "POST accounts/:account/new-offers": one({ offerId: "THEIRS-NEW", action: "reject" }),
    "POST accounts/:account/go-live": { kinds: ["stock"] },
    "PATCH listings": one({ ...listing, paused: true }),
    "POST listings/delete": one(listing),
    "PATCH product-rules": one({ ...rule, stockCap: 7 }),
    "POST product-rules/delete": one(rule),
    "PATCH holidays": one({ ...holiday, endsAt: "2099-08-01T00:00:00Z" }),
    "POST holidays/delete": one(holiday),
    "PATCH content-overrides": one({ ...override, title: "Ours" }),
    "POST content-overrides/delete": one(override),
    "POST publications": { account, skus: ["THEIRS-SET"] },
    "PATCH products": one({ ...sku, listPriceMinor: 1 }),
    "POST products/delete": one({ sku: "THEIRS-SET" }),
    "POST products/rename": one({ ...sku, newSku: "OURS" }),
    "POST former-skus/delete": one({ formerSku: "THEIRS-OLD" }),
    "PATCH warehouses": one({ id: "theirs", keptOffSale: true }),
    "POST warehouses/delete": one({ id: "theirs" }),
    "PATCH stock": one({ sku: "THEIRS-NEW", onHand: 0 }),
    "POST stock/accept-zeros": { account },
    "PATCH bundles": one({ sku: "THEIRS-SET", parts: [] }),
    "POST imports/preview": csv,
    "POST imports": csv,
    "PUT import-profiles/:profile": { firstLine: 7 },
    "PUT sources/:source": { kind: "feed", url, sandbox: true, paused: true },
    "POST /controls": { action: "stop", tenant: shop.id },
    "POST /controls/lift": { tenant: shop.id },
    "POST retry": { account },
    "POST orders": one({
      channel: order.account,
      orderId: order.orderId,
      lines: [{ sku: "THEIRS-NEW", quantity: 1 }],
    }),
    "POST orders/acknowledge": one({ ...order, booked: "order" }),
    "POST orders/dismiss": one({ account, id: order.orderId }),
    "POST orders/ship": one(order),
    "POST orders/cancel": one({ ...order, reason: "other" }),
    "POST orders/answer-cancellation": one({ ...order, accept: true }),
    "POST orders/hand-over": one({ account }),
    "POST orders/labels": one(order),
    "POST order-requests/dismiss": one({ id: requestId }),
    "POST returns": one({
      ...order,
      orderId: "THEIRS-SHIPPED",
      returnId: "OURS",
      sku: "THEIRS-SOLD",
      quantity: 1,
    }),
    "POST returns/inspect": one({ ...returned, sellable: true }),
    "POST returns/accept": one(returned),
    "POST webhooks": { id: "theirs", url, events: ["oversells"] },
    "PATCH webhooks/:id": { url },
    "POST holds/approve": one({ account, target: "THEIRS", value: 10_000 }),
    "POST holds/release": { account: "theirs" },
    "POST promotions": {
      id: "theirs",
      skus: ["THEIRS-NEW"],
      start: "2099-01-01T00:00",
      end: "2099-01-02T00:00",
      percentOff: 50,
    },
    "PATCH exchange-rates": one({ ...rate, rate: "7" }),
    "POST exchange-rates/delete": one(rate),
    "POST /config/plan": { file },
    "POST /config/replay": { file, days: 1 },
    "POST /config/apply": { file, plan: "" },
  };
}
