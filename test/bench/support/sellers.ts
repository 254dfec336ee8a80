// Sellers that have been live for a while. Catalog, ledger and sandbox are filled directly, as a million listings would take long to deliver.
import { streamsDrained } from "./kafka.ts";
import { waitUntil } from "./wait.ts";

export const ON_HAND = 100;
export const PRICE_MINOR = 100_000;
const OFFERS_PER_CALL = 10_000;
const IN_EUROS = ["bol", "amazon", "marktplaats"];
const AMAZON_HOME_STORE = "A1805IZSGTT6HS";

export const skuOf = (index) => `SKU-${index}`;

/** An offer as the sandbox describes it, as a listing of this tenant. */
export function listingOf(tenant, { marketplace, account, sku, ids, locations }) {
  const offerId = String(ids.chrtId ?? ids.offerId);
  const priceTarget =
    marketplace === "amazon" ? `${offerId}@${AMAZON_HOME_STORE}` : String(ids.nmId ?? offerId);
  return { tenant, account, location: locations[0].id, sku, offerId, priceTarget };
}

/**
 * A seller has one account, of the same name. `priced` gives its listings prices to manage, and `shown` is the quantity
 * that the marketplace and the ledger agree on.
 */
async function addSeller(stack, seller) {
  const {
    id,
    listings,
    marketplace = "ozon",
    speed = 1,
    behaviour,
    shown = ON_HAND,
    priced = false,
  } = seller;
  const currency = IN_EUROS.includes(marketplace) ? "EUR" : "RUB";
  const { database } = stack;
  const { credentials } = await stack.sandbox("POST", "accounts", {
    marketplace,
    name: id,
    speed,
    behaviour,
  });
  await database.rows(
    "INSERT INTO catalog.tenants (id, name, currency, stock_policy) VALUES ($1, $1, $2, 'mirror')",
    [id, currency],
  );
  await database.rows("INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'main')", [id]);
  const path = `/tenants/${id}/accounts/${id}`;
  const connection = { marketplace, sandbox: true, sandboxSpeed: speed, credentials };
  const [{ id: location }] = (await stack.api("PUT", `${path}/credentials`, connection)).locations;
  await stack.api("PUT", `${path}/warehouse-mappings`, { items: [{ warehouse: "main", location }] });
  await database.rows(
    "UPDATE catalog.accounts SET stock_mode = 'live', price_mode = $2, content_mode = 'unmanaged' WHERE id = $1",
    [id, priced ? "live" : "unmanaged"],
  );
  for (let first = 0; first < listings; first += OFFERS_PER_CALL) {
    const offers = Array.from({ length: Math.min(OFFERS_PER_CALL, listings - first) }, (_, index) => ({
      sku: skuOf(first + index),
      quantity: shown,
      priceMinor: PRICE_MINOR,
    }));
    const added = await stack.sandbox("POST", "offers", { account: id, offers });
    const linked = added.map((offer) => ({ ...listingOf(id, offer), location }));
    await withoutTriggers(database, (sql) => insertListings(sql, { currency, shown, priced }, linked));
  }
}

export function withoutTriggers(database, work) {
  return database.transaction(async (sql) => {
    await sql.rows("SET LOCAL session_replication_role = replica");
    return work(sql);
  });
}

/** Rows were last read back at even times over the reconciler's 48 minutes, so a run meets its share of that work. */
export function insertListings(sql, { currency, shown, priced }, listings) {
  const price = { priceMinor: PRICE_MINOR, crossedOutMinor: null, currency, basisMinor: PRICE_MINOR };
  return sql.rows(
    `WITH n AS (
       SELECT tenant, account, location, sku, "offerId" AS offer_id, CASE WHEN $3 THEN "priceTarget" END AS price_target
       FROM json_to_recordset($1) AS n(tenant text, account text, location text, sku text, "offerId" text, "priceTarget" text)),
     skus AS (SELECT DISTINCT tenant, sku FROM n),
     products AS (INSERT INTO catalog.products (tenant_id, sku, list_price_minor) SELECT tenant, sku, ${PRICE_MINOR} FROM skus),
     levels AS (INSERT INTO catalog.stock_levels SELECT tenant, sku, 'main', $2::int, now() - interval '1 day' FROM skus),
     listings AS (
       INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_target) SELECT tenant, account, offer_id, sku, price_target FROM n),
     offers AS (
       INSERT INTO catalog.known_offers (tenant_id, account, offer_id, sku, shares_stock) SELECT tenant, account, offer_id, sku, false FROM n),
     prices AS (INSERT INTO catalog.known_price_targets SELECT tenant, sku, account, price_target FROM n WHERE $3)
     INSERT INTO delivery.ledger (kind, tenant_id, account, target, sku, offer_id, mode, retired, reason, order_sequence, cause, stage,
       status, version, changed_version, sent_version, confirmed_version, value, sent_value, confirmed_value, observed_value,
       shown_at_most, detail, sent_detail, confirmed_detail, changed_at, due_at, sent_at, confirmed_at, observed_at, agreed_at)
     SELECT kind, tenant, account, target, sku, offer_id, 'live', false, reason, 0, 'products', 'send',
       'confirmed', 1, 1, 1, 1, value, value, value, value,
       value, detail, detail, detail, long_ago, long_ago, long_ago, long_ago, CASE WHEN kind = 'stock' THEN read_at END, read_at
     FROM n, LATERAL (VALUES
       ('stock', location || '/' || offer_id, 'in-stock', $2::int, jsonb_build_object('location', location)),
       ('price', price_target, 'list-price', ${PRICE_MINOR}, $4::jsonb)) AS v(kind, target, reason, value, detail),
     LATERAL (SELECT now() - interval '1 day', now() - (hashtext(account || sku) & 65535) / 65536.0 * interval '48 minutes') t(long_ago, read_at)
     WHERE target IS NOT NULL`,
    [JSON.stringify(listings), shown, priced, { ...price, promotion: null, hold: null, maxStepPercent: 30 }],
  );
}

/** Of the accounts that have had none. */
export function staggerPasses(database) {
  return database.rows(
    `INSERT INTO delivery.passes (tenant_id, account, name, finished_at)
     SELECT tenant_id, id, name, now() - share * interval '48 minutes'
     FROM (
       SELECT tenant_id, id, (row_number() OVER (ORDER BY md5(id)) - 1.0) / count(*) OVER () AS share FROM catalog.accounts) a,
       unnest(ARRAY['catalog', 'offers']) name
     ON CONFLICT DO NOTHING`,
  );
}

/** `prepare` may change the fixture further. The services must not be running. */
export async function addSellers(stack, sellers, prepare) {
  const { database } = stack;
  await stack.startServices({}, ["api"]);
  await stack.unpublished(async () => {
    const waiting = sellers.values();
    const addWaiting = async () => {
      for (const seller of waiting) await addSeller(stack, seller);
    };
    await Promise.all([addWaiting(), addWaiting(), addWaiting()]);
    await staggerPasses(database);
    await prepare?.();
    await database.rows("DELETE FROM catalog.wakeups");
  });
  // Connecting starts the doctor, whose calls are no part of what is measured.
  await waitUntil("the doctor has seen every account", async () => {
    const running = await database.rows("SELECT FROM api.account_jobs WHERE finished_at IS NULL LIMIT 1");
    return running.length === 0;
  });
  await stack.stopServices();
  await database.rows("VACUUM ANALYZE");
  await database.rows("CHECKPOINT");
}

/** Starts the services, and waits until they work on every account. */
export async function goLive(stack, settings) {
  await stack.startServices(settings);
  await waitUntil("every account's orders have been read", async () => {
    const unread = await stack.database.rows(
      `SELECT FROM catalog.accounts a JOIN catalog.account_credentials c ON c.account = a.id WHERE marketplace <> 'marktplaats'
         AND NOT EXISTS (SELECT FROM catalog.order_feeds f WHERE f.account = a.id AND covered_until IS NOT NULL) LIMIT 1`,
    );
    return unread.length === 0;
  });
  await streamsDrained(stack);
}

export const fleetOf = (count, traits) =>
  Array.from({ length: count }, (_, index) => ({ id: `seller-${index}`, ...traits }));
