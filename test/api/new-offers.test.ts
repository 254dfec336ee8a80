import { randomUUID } from "node:crypto";

import { accountSql } from "@shelfsync/catalog";
import { readFeedOffers, saveUnknownOffers } from "@shelfsync/ledger";
import { takePartitions } from "@shelfsync/workers";

import { lockNewOffers, readDueOffers } from "../../libs/use-cases/onboarding/src/new-offers/queries";
import { saveOffers } from "../../libs/use-cases/onboarding/src/pull/queries";
import { inbox, routesOf } from "../support/onboarding";
import { database, emptyShop, FAST } from "../support/shop";

const LINKS =
  "SELECT sku FROM catalog.listings WHERE tenant_id = $1 AND provisional_since IS NOT NULL ORDER BY sku";
const TRIAGE = "SELECT seller_sku, reason FROM api.triage WHERE tenant_id = $1 ORDER BY seller_sku";
const QUEUE = "SELECT offer_id, misses FROM api.offer_queue WHERE tenant_id = $1";

async function onboarded(marketplace, more = []) {
  const shop = await emptyShop();
  await shop.addProducts({ MUG: 9, JUG: 9, POT: 9 });
  const channel = await shop.addChannel(marketplace, [{ sku: "MUG" }, ...more], { speed: FAST });
  await shop.connect(channel);
  const account = { tenantId: shop.id, account: channel.name };
  let orders = 0;
  return {
    shop,
    channel,
    account,
    /** As the reconciler does. */
    find: (...skus) =>
      saveUnknownOffers(
        database,
        account,
        skus.map((sku) => ({ offerId: sku, sellerSku: sku, priceTarget: sku })),
      ),
    /** As order-ingest parks a line. */
    park: (offerId) =>
      shop.sql(
        `WITH placed AS (
           INSERT INTO catalog.orders (tenant_id, account, order_id, location, status, vendor_status, has_open_units, placed_at)
           VALUES ($1, $2, $3, 'any', 'active', 'new', true, now()) RETURNING *)
         INSERT INTO catalog.order_lines SELECT tenant_id, account, order_id, '1', $4, NULL, 1, 1, 0, 0, 0 FROM placed`,
        channel.name,
        `order-${++orders}`,
        offerId,
      ),
  };
}

test.concurrent.each(["ozon", "wildberries", "yandex-market", "bol", "amazon"])(
  "an offer that an order names on %s is linked, and the history says by what",
  async (marketplace) => {
    // Only a pull tells the marketplace's id of an offer, so this one is pulled and forgotten.
    const { shop, park } = await onboarded(marketplace, [{ sku: "PAN", quantity: 5 }]);
    const [{ id }] = await shop.sql(
      "DELETE FROM api.offers WHERE tenant_id = $1 AND seller_sku = 'PAN' RETURNING offer_id AS id",
    );
    await shop.addProducts({ PAN: 9 });
    await park(id);
    await shop.has(LINKS, [{ sku: "PAN" }]);
    expect(
      await shop.sql(
        "SELECT actor FROM catalog.history WHERE tenant_id = $1 AND (sku, table_name) = ('PAN', 'listings')",
      ),
    ).toEqual([{ actor: "shelfsync:new-offers" }]);
    expect(await inbox(shop, "new-offer")).toHaveLength(1);
  },
);

test.concurrent("orders for an offer that cannot be had cost one look-up, and no list", async () => {
  const { shop, channel, park } = await onboarded("ozon");
  const since = (await channel.calls()).at(-1).seq;
  await park("GHOST");
  await shop.has(QUEUE, [{ offer_id: "GHOST", misses: 1 }]);
  await park("GHOST");
  expect(await shop.sql(`${QUEUE} AND due_at > now()`)).toHaveLength(1);
  expect(await channel.calls({ path: "/v3/product/info/list", since })).toHaveLength(1);
  expect(await channel.calls({ path: "/v3/product/list", since })).toEqual([]);
});

test.concurrent("found offers are linked or go to triage, and a person's decision stands", async () => {
  const { shop, channel, find, park } = await onboarded("ozon");
  const { call } = routesOf(shop, channel);
  await find("JUG", "POT", "PAN", "LID");
  await shop.has(LINKS, [{ sku: "JUG" }, { sku: "POT" }]);
  expect(await inbox(shop, "offer-in-triage")).toEqual([{ ref: "LID" }, { ref: "PAN" }]);
  expect((await call("GET", "/new-offers")).items.map(({ offerId }) => offerId)).toEqual(["JUG", "POT"]);
  await park("PAN");
  expect(await shop.sql(QUEUE)).toEqual([]);

  await call("POST", "/triage", { items: [{ offerId: "LID", action: "ignore" }] });
  const { verdicts } = await call("POST", "/new-offers", {
    items: [
      { offerId: "JUG", action: "accept" },
      { offerId: "POT", action: "reject" },
      { offerId: "MUG", action: "reject" },
    ],
  });
  expect(verdicts.map((each) => each.detail ?? each.status)).toEqual([
    "done",
    "done",
    "Offer MUG is not waiting to be accepted.",
  ]);

  // The products that they lacked arrive.
  await shop.addProducts({ PAN: 1, LID: 1 });
  await find("POT", "PAN", "LID");
  await shop.has(LINKS, [{ sku: "PAN" }]);
  expect(await shop.sql(TRIAGE)).toEqual([
    { seller_sku: "LID", reason: "unmatched" },
    { seller_sku: "POT", reason: "unlinked" },
  ]);
  expect(await inbox(shop, "new-offer")).toEqual([{ ref: "PAN" }]);
});

test.concurrent("nothing is matched before the first pull, or on a detached account", async () => {
  const [detached, unpulled, other] = await Promise.all(
    ["ozon", "ozon", "ozon"].map((name) => onboarded(name)),
  );
  await detached.shop.setAccounts("detached = 'leave'");
  await unpulled.shop.sql("DELETE FROM api.account_jobs WHERE tenant_id = $1");
  for (const { find } of [detached, unpulled, other]) await find("JUG");
  await other.shop.has(LINKS, [{ sku: "JUG" }]);
  for (const { shop } of [detached, unpulled])
    expect(
      await shop.sql("SELECT FROM api.account_jobs WHERE tenant_id = $1 AND kind = 'new-offers'"),
    ).toEqual([]);
});

test.concurrent.each(["shelfsync.cdc-bridge", "shelfsync.stock-sync"])(
  "nothing is matched while an older replica of %s owns a partition",
  async (group) => {
    const { account } = await onboarded("ozon");
    // In one transaction, so that no other test sees the older replica.
    await database.transaction(async (sql) => {
      const due = () => readDueOffers(accountSql(sql, account), 10);
      const OWN = "(consumer_group, partition) = ($1, 9999)";
      await saveUnknownOffers(sql, account, [{ offerId: "JUG", sellerSku: "JUG", priceTarget: "JUG" }]);
      await takePartitions(sql, group, randomUUID(), [9999]);
      await sql.rows(`UPDATE delivery.partition_owners SET owner = gen_random_uuid() WHERE ${OWN}`, [group]);
      expect(await due()).toEqual([]);
      await takePartitions(sql, group, randomUUID(), [9999]);
      expect(await due()).toMatchObject([{ offerId: "JUG" }]);
      await sql.rows(`DELETE FROM delivery.partition_owners WHERE ${OWN}`, [group]);
    });
  },
);

test.concurrent("a link that a person makes during the matching takes the product", async () => {
  const { shop, account } = await onboarded("ozon");
  const db = accountSql(database, account);
  await saveOffers(db, [{ offerId: "JUG", sellerSku: "JUG", priceTarget: "JUG" }], true);
  expect(await lockNewOffers(db, ["JUG"])).toMatchObject([{ hasNamesake: false }]);
  await shop.sql(
    "INSERT INTO catalog.listings (tenant_id, account, offer_id, sku) VALUES ($1, $2, 'OTHER', 'JUG')",
    account.account,
  );
  expect(await lockNewOffers(db, ["JUG"])).toMatchObject([{ hasNamesake: true }]);
});

test.concurrent("a look-up that keeps failing counts as a miss", async () => {
  const { shop, channel, park } = await onboarded("ozon");
  await channel.fault("status", { status: 400, path: "/v3/product/info/list" });
  await park("GHOST");
  await shop.has(QUEUE, [{ offer_id: "GHOST", misses: 1 }]);
});

test.concurrent("a feed does not repeat our last zero for a new offer that has stock again", async () => {
  const { shop, account } = await onboarded("ozon");
  await shop.setAccounts("stock_mode = 'live'");
  await shop.sql(
    `INSERT INTO delivery.ledger (kind, tenant_id, account, target, version, sku, offer_id, value, detail, mode, retired, reason,
       order_sequence, changed_version, changed_at, cause, due_at, stage, confirmed_value, confirmed_detail)
     SELECT 'stock', $1, $2, 'x/' || id, 1, id, id, 5, detail::jsonb, 'live', false, reason, 0, 1, now(), 'listings', now(), 'send', 0, '{}'
     FROM (VALUES ('NEW', '{"fallsOnly": true}', 'falls-only'), ('OLD', '{}', 'in-stock')) n(id, detail, reason)`,
    account.account,
  );
  const offers = await readFeedOffers(database, account);
  expect(offers.filter(({ offerId }) => offerId !== "MUG")).toEqual([{ offerId: "OLD", quantity: 0 }]);
});
