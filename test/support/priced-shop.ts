import { runCli, waitFor } from "../stack";
import { emptyShop, FAST, MARKETPLACES } from "./shop";

/** A shop whose prices, given by SKU in roubles, are live and confirmed. Each product has ten in stock. */
export async function pricedShop(
  roubles,
  { marketplaces = MARKETPLACES, speed = FAST, offer = () => ({}), goLive = true, ...options } = {},
) {
  const shop = await emptyShop();
  const skus = Object.keys(roubles);
  await shop.addProducts(Object.fromEntries(skus.map((sku) => [sku, 10])));
  await setPrices(shop, roubles);
  for (const marketplace of marketplaces) {
    const offers = skus.map((sku) => ({ sku, priceMinor: roubles[sku] * 100, ...offer(sku) }));
    await shop.connect(await shop.addChannel(marketplace, offers, { speed, ...options }), speed);
  }
  if (!goLive) return shop;
  await shop.setAccounts("stock_mode = 'live', price_mode = 'live'");
  await shop.has(
    "SELECT count(*) FROM delivery.ledger WHERE tenant_id = $1 AND kind <> 'content' AND status = 'confirmed'",
    [{ count: 2 * skus.length * marketplaces.length }],
  );
  return shop;
}

export function setPrices(shop, roubles) {
  return shop.sql(
    "UPDATE catalog.products SET list_price_minor = value::numeric * 100 FROM jsonb_each_text($2) WHERE (tenant_id, sku) = ($1, key)",
    roubles,
  );
}

/** What a buyer pays, in roubles by SKU. */
export async function pricesOn(channel) {
  return Object.fromEntries(
    (await channel.offers()).map((offer) => [offer.sku, (offer.buyerPriceMinor ?? offer.priceMinor) / 100]),
  );
}

/** Waits until every channel charges these prices, and the ledger knows it. */
export async function charges(shop, roubles, timeoutMs?) {
  for (const channel of shop.channels)
    await waitFor(async () => expect(await pricesOn(channel)).toMatchObject(roubles), timeoutMs);
  await waitFor(async () => {
    const owed =
      "SELECT sku FROM delivery.ledger WHERE tenant_id = $1 AND kind = 'price' AND dirty_since IS NOT NULL AND sku = ANY($2)";
    expect(await shop.sql(owed, Object.keys(roubles))).toEqual([]);
  });
}

/** Waits until exactly these holds, as `SKU code`, stand on every channel. */
export function holds(shop, expected) {
  return shop.has(
    "SELECT sku || ' ' || code AS hold FROM delivery.holds WHERE tenant_id = $1 ORDER BY 1",
    expected.flatMap((hold) => shop.channels.map(() => ({ hold }))),
  );
}

/** Runs a command for this shop and expects it to work. */
export async function shelfsync(shop, ...args) {
  const result = await runCli([...args, "--tenant", shop.id]);
  expect(result).toMatchObject({ exitCode: 0 });
  return result.stdout;
}

export async function refusal(shop, ...args) {
  const result = await runCli([...args, "--tenant", shop.id]);
  expect(result).toMatchObject({ exitCode: 2 });
  return result.stderr;
}
