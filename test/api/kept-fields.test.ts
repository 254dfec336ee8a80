// The dry run shows the whole of a stock or content write.
import { foldDesired, hashFields, saveObservations } from "@shelfsync/ledger";

import { api } from "../support/api";
import { database, emptyShop } from "../support/shop";
import { waitFor } from "../stack";

async function linked(marketplace, offers) {
  const shop = await emptyShop();
  await shop.addProducts(Object.fromEntries(offers.map(({ sku }) => [sku, 5])), 30_00);
  const channel = await shop.addChannel(marketplace, offers, { speed: 1000 });
  await shop.link(channel, 1000);
  const listings = await shop.sql(
    'SELECT sku, offer_id AS "offerId" FROM catalog.listings WHERE tenant_id = $1',
  );
  const lane = { tenantId: shop.id, account: channel.name };
  const record = {
    ...lane,
    version: 1,
    mode: "dry-run",
    retired: false,
    reason: "in-stock",
    cause: "products",
    changedAt: Date.now(),
  };
  /** Gives every listing this ledger row. */
  const desire = (kind, targetOf, value, detail) =>
    foldDesired(
      database,
      kind,
      listings.map((listing) => ({ ...record, ...listing, target: targetOf(listing.offerId) })),
      () => ({ value, detail, orderSequence: 0, stage: "check" }),
    );
  return { shop, channel, lane, listings, desire };
}

test.concurrent.each([
  ["bol", { managedByRetailer: false }, "managedByRetailer is false"],
  ["amazon", { alwaysAvailable: true }, '"Always available" is on'],
])("on %s, a setting that a stock write cannot keep is a change", async (marketplace, setting, words) => {
  const { shop, channel, desire } = await linked(marketplace, [
    { sku: "MUG", quantity: 5, ...setting },
    { sku: "POT", quantity: 5 },
  ]);
  const [{ location }] = await shop.sql(
    "SELECT location FROM catalog.warehouse_mappings WHERE tenant_id = $1",
  );
  await desire("stock", (offerId) => `${location}/${offerId}`, 5, { location });
  const path = `/tenants/${shop.id}/accounts/${channel.name}/dry-run`;
  await api("POST", path);
  await waitFor(async () =>
    expect((await api("GET", `${path}/report?kind=stock`)).items).toMatchObject([
      { sku: "MUG", finding: "change", reason: expect.stringContaining(words) },
      { sku: "POT", finding: "same", reason: "in-stock" },
    ]),
  );
});

test.concurrent("photos that cannot be compared are among the content differences", async () => {
  const { shop, lane, listings, desire } = await linked("bol", [{ sku: "MUG" }]);
  const fields = { title: "Mok", photos: "https://example.com/mok.jpg" };
  await desire("content", (offerId) => offerId, hashFields(fields), { fields, hold: null });
  const observation = { target: listings[0].offerId, value: hashFields(fields), detail: { title: "Mok" } };
  await saveObservations(database, { ...lane, kind: "content" }, [observation], new Date());
  expect((await api("GET", `/tenants/${shop.id}/content-differences`)).items).toMatchObject([
    { field: "photos", shown: "(cannot be compared)", wanted: fields.photos },
  ]);
});
