// The large seller's catalog and rules file.
import { insertListings, ON_HAND, PRICE_MINOR, skuOf, withoutTriggers } from "../support/sellers.ts";
import { waitUntil } from "../support/wait.ts";

const LISTINGS_PER_INSERT = 10_000;

/** Each moves every target of one kind to `value`. The breaker would hold the prices for a person. */
export const CHANGES = {
  markup: {
    rules: { markupBands: [{ percent: 5 }], breakerPercent: null },
    ...{ kind: "price", inPlan: "prices", inSandbox: "priceMinor", value: (PRICE_MINOR * 105) / 100 },
  },
  buffer: {
    rules: { stockBuffer: 2 },
    kind: "stock",
    inPlan: "stock",
    inSandbox: "quantity",
    value: ON_HAND - 2,
  },
};

const fileOf = ({ id }, { rules }) => JSON.stringify({ sellers: { [id]: { accounts: { [id]: rules } } } });

export async function planAll(stack, seller, change) {
  const reply = await stack.api("POST", "/config/plan", { file: fileOf(seller, change) });
  const writes = reply.effects[0]?.[change.inPlan].writes;
  if (writes !== seller.listings)
    throw new Error(`The plan has ${writes} writes for ${seller.listings} listings.`);
  return reply;
}

export async function applyUntilShown(stack, seller, change, plan) {
  await stack.api("POST", "/config/apply", { file: fileOf(seller, change), plan });
  const isConfirmed = async () => {
    const behind = await stack.database.rows(
      "SELECT FROM delivery.ledger WHERE (kind, tenant_id) = ($1, $2) AND confirmed_value <> $3 LIMIT 1",
      [change.kind, seller.id, change.value],
    );
    return behind.length === 0;
  };
  await waitUntil("every write is confirmed", isConfirmed, { everyMs: 2000, timeoutMs: 1_800_000 });
  const [offer] = await stack.sandbox("GET", `offers?account=${seller.id}&sku=${skuOf(seller.listings - 1)}`);
  if (offer[change.inSandbox] !== change.value)
    throw new Error(`The marketplace shows ${JSON.stringify(offer)}.`);
}

/** A plan calls no marketplace, so the sandbox gets none of these offers, and no service may run afterwards. */
export async function fillCatalog(stack, { id, listings, priced }) {
  const { database } = stack;
  for (const connector of ["catalog", "events"]) await stack.removeConnector(connector);
  const [{ location }] = await database.rows(
    "SELECT location FROM catalog.warehouse_mappings WHERE tenant_id = $1",
    [id],
  );
  let next = 0;
  async function insertRest() {
    while (next < listings) {
      const first = next;
      next = Math.min(listings, first + LISTINGS_PER_INSERT);
      const rows = Array.from({ length: next - first }, (_, index) => skuOf(first + index)).map((sku) => ({
        ...{ tenant: id, account: id, location },
        ...{ sku, offerId: sku, priceTarget: sku },
      }));
      await withoutTriggers(database, (sql) =>
        insertListings(sql, { currency: "RUB", shown: ON_HAND, priced }, rows),
      );
    }
  }
  await Promise.all([insertRest(), insertRest()]);
  await database.rows("ANALYZE");
}
