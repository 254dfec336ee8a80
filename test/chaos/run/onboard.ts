import type { Account, Product } from "../checker/evidence.ts";
import { currencyOf, EUROS_PER_ROUBLE, isSold, type Seller, USUAL_PRICE_MINOR } from "../plan/cast.ts";
import { persist, until } from "../rig/waiting.ts";
import { Erp } from "./erp.ts";
import type { Round } from "./round.ts";

const OPENING_UNITS = 8;
/** So that no order that is shipped through Shelfsync has to wait for goods. */
const AMPLE_UNITS = 900;
const TITLE = "Enamel mug, first series";
const SECRET_FIELDS = ["apiKey", "token", "clientSecret", "refreshToken"];

const openingUnits = ({ role }: Product): number =>
  role === "dispatched" || role === "mislaid" ? AMPLE_UNITS : OPENING_UNITS;

export interface SandboxAccount {
  readonly credentials: Record<string, string>;
}

export async function onboard(round: Round): Promise<void> {
  const { rig, tenants, cast } = round;
  await Promise.all(round.sellers.map((seller) => openShop(round, seller)));
  round.erp = await Erp.declare(rig, cast.backlogged, OPENING_UNITS);
  const key = { name: "chaos", scope: "tenant", tenant: cast.bystander.tenant };
  round.bystanderKey = (await rig.api<{ secret: string }>("POST", "/keys", key)).secret;
  round.journal.secrets.push(round.bystanderKey);
  const live = [...cast.troubled, cast.bystander].flatMap(({ tenant, accounts, products }) =>
    accounts.flatMap(() => products.filter(({ role }) => role !== "dry-run").map(() => tenant)),
  );
  await until("the opening stock is on sale", async () => {
    const shown = await rig.database.rows(
      "SELECT FROM delivery.ledger WHERE tenant_id = ANY($1) AND kind = 'stock' AND mode = 'live' AND status IN ('confirmed', 'rejected')",
      [tenants.filter((tenant) => live.includes(tenant))],
    );
    return shown.length === live.length;
  });
}

/** Without credentials nothing is polled, so a finished seed costs the next one nothing. */
export async function offboard({ rig, tenants, erp }: Round): Promise<void> {
  await erp?.remove();
  await rig.database.rows("DELETE FROM catalog.account_credentials WHERE tenant_id = ANY($1)", [tenants]);
  await rig.database.rows("TRUNCATE chaos.versions");
}

export async function connect(
  round: Round,
  account: Account,
  { credentials }: SandboxAccount,
): Promise<{ locations: { id: string }[] }> {
  round.journal.secrets.push(...SECRET_FIELDS.flatMap((field) => credentials[field] ?? []));
  const body = { marketplace: account.marketplace, sandbox: true, sandboxSpeed: account.speed, credentials };
  return persist(`connecting ${account.name}`, () =>
    round.rig.api("PUT", `${pathOf(account)}/credentials`, body, 5000),
  );
}

const pathOf = ({ tenant, name }: Account): string => `/tenants/${tenant}/accounts/${name}`;

async function openShop(round: Round, seller: Seller): Promise<void> {
  const { database } = round.rig;
  const { tenant, accounts, products } = seller;
  await addCatalog(round, seller);
  await Promise.all(accounts.map((account) => addAccount(round, seller, account)));
  await until(`the offers of ${tenant} are linked`, () =>
    database.isEmpty(
      "SELECT FROM api.account_jobs WHERE tenant_id = $1 AND (finished_at IS NULL OR error IS NOT NULL)",
      [tenant],
    ),
  );
  await database.rows(
    "UPDATE catalog.listings SET stock_mode = 'dry-run', price_mode = 'dry-run', content_mode = 'dry-run' WHERE tenant_id = $1 AND sku = ANY($2)",
    [tenant, products.filter(({ role }) => role === "dry-run").map(({ sku }) => sku)],
  );
  // The breaker is off: with so few products, a few sell-outs are a mass change.
  await database.rows(
    `UPDATE catalog.accounts a SET stock_mode = 'live', price_mode = 'live', content_mode = n.content, currency = n.currency, breaker_percent = NULL,
       reconcile_every = CASE WHEN $3 THEN '8 s' ELSE reconcile_every END, settle_time = CASE WHEN $3 THEN '2 s' ELSE settle_time END
     FROM json_to_recordset($2) AS n(id text, content text, currency text) WHERE (a.tenant_id, a.id) = ($1, n.id)`,
    [
      tenant,
      JSON.stringify(
        accounts.map((account) => ({
          id: account.name,
          content: account.managesContent ? "live" : "unmanaged",
          currency: currencyOf(account),
        })),
      ),
      seller.isReconciled,
    ],
  );
}

async function addCatalog(
  { rig: { database }, journal }: Round,
  { tenant, accounts, products }: Seller,
): Promise<void> {
  const begunMs = Date.now();
  await database.rows(
    `WITH tenant AS (INSERT INTO catalog.tenants (id, name, currency, stock_policy) VALUES ($1, $1, 'RUB', 'mirror')),
       warehouse AS (INSERT INTO catalog.warehouses (tenant_id, id) VALUES ($1, 'main')),
       product AS (
         INSERT INTO catalog.products (tenant_id, sku, title, description, list_price_minor, cost_minor)
         SELECT $1, sku, $3, 'A mug that lasts.', $4, "floorMinor" FROM json_to_recordset($2) AS n(sku text, "floorMinor" bigint) RETURNING sku)
     INSERT INTO catalog.stock_levels (tenant_id, sku, warehouse, on_hand)
     SELECT $1, sku, 'main', ($5::jsonb ->> sku)::int FROM product`,
    [
      tenant,
      JSON.stringify(products),
      TITLE,
      USUAL_PRICE_MINOR,
      Object.fromEntries(products.map((each) => [each.sku, openingUnits(each)])),
    ],
  );
  if (accounts.every(({ rate }) => rate !== null))
    await database.rows("INSERT INTO catalog.exchange_rates VALUES ($1, 'RUB', 'EUR', $2, '2020-01-01')", [
      tenant,
      EUROS_PER_ROUBLE,
    ]);
  for (const product of products) {
    const entry = { sku: product.sku, begunMs, doneMs: Date.now() };
    (isSold(product) ? journal.receipts : journal.figures).push({
      ...entry,
      value: openingUnits(product),
    });
    journal.prices.push({ ...entry, value: USUAL_PRICE_MINOR });
    journal.titles.push({ ...entry, value: TITLE });
  }
}

async function addAccount(round: Round, { products }: Seller, account: Account): Promise<void> {
  const { rig } = round;
  const { marketplace, name, speed, rate } = account;
  const behaviour = round.behaviours[marketplace];
  const opened = await rig.sandbox<SandboxAccount>("POST", "accounts", {
    marketplace,
    name,
    speed,
    behaviour,
  });
  const offers = products.map(({ sku, role }) => ({
    sku,
    priceMinor: USUAL_PRICE_MINOR * (rate ?? EUROS_PER_ROUBLE),
    ...(role === "refused" && marketplace === "ozon" && { refuseStock: "PRODUCT_IS_ARCHIVED" }),
  }));
  await rig.sandbox("POST", "offers", { account: name, offers });
  const { locations } = await connect(round, account, opened);
  await rig.api("PUT", `${pathOf(account)}/warehouse-mappings`, {
    items: [{ warehouse: "main", location: locations[0]?.id }],
  });
  await rig.api("POST", `${pathOf(account)}/pull`);
}
