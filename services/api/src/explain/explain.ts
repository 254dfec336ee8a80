// "Why does it show that?" The desired side is worked out afresh from the catalog, so it also shows a change that is still on its way.

import {
  code,
  columnsOf,
  listing,
  mode,
  readPriceState,
  readRenames,
  readShares,
  readStockState,
  stockLevel,
  type SkuKey,
  type Sql,
} from "@shelfsync/catalog";
import { priceOn, priceTargets, skuRecords, stockRulesOf, targetKey, withShares } from "@shelfsync/ledger";
import { marketplaceNamed, MARKETPLACES } from "@shelfsync/registry";
import { found } from "@shelfsync/runtime";
import { z } from "zod";

import { route } from "../http/route";
import { delivery, deliveryOf, readLedgerFacts, type TargetKey } from "./delivery";
import { priceSteps, shareStep, stockSteps } from "./steps";

const RESERVATIONS_SHOWN = 200;
const UNROUNDED = { priceRules: { round: <Price>(price: Price) => price } };

const plan = z.object({
  kind: z.enum(["stock", "price", "content"]),
  account: z.string(),
  marketplace: z.string(),
  offerId: z.string(),
  target: z.string(),
  mode,
  steps: z.array(z.object({ rule: z.string(), result: z.string() })),
  value: z.int().optional().describe("The units or minor units that it should show"),
  currency: z.string().optional(),
});
type Plan = z.infer<typeof plan>;

const product = z.object({
  sku: z.string(),
  title: z.string(),
  listPriceMinor: z.int().nullable(),
  costMinor: z.int().nullable(),
});
const reservation = z.object({
  account: z.string(),
  orderId: z.string(),
  sku: z.string(),
  warehouse: z.string(),
  quantity: z.int(),
});

export const explainRoute = route("GET /tenants/:tenant/explain", {
  summary:
    "Follow a SKU from what is on hand to what each marketplace shows, and say what each value waits for",
  query: z.strictObject({ sku: code }),
  reply: product.extend({
    parts: z
      .array(z.object({ sku: z.string(), unitsPerItem: z.int() }))
      .describe("Of a bundle, whose levels are its parts'"),
    levels: z.array(stockLevel),
    reservations: z.array(reservation).describe(`Up to ${RESERVATIONS_SHOWN}`),
    listings: z.array(listing),
    targets: z.array(plan.extend(delivery.shape)),
  }),
  async handle({ database, params: { tenant }, query: { sku } }) {
    const key = { tenantId: tenant, sku };
    const read = <Schema extends z.ZodObject>(
      schema: Schema,
      table: string,
      skus: readonly string[],
      rest = "",
    ): Promise<z.output<Schema>[]> =>
      database.rows(
        `SELECT ${columnsOf(schema)} FROM catalog.${table} WHERE tenant_id = $1 AND sku = ANY($2) ${rest}`,
        [tenant, skus],
      );
    const newSku = (await readRenames(database, tenant, [sku])).get(sku);
    const renamed = newSku === undefined ? "" : `: it was renamed to ${newSku}`;
    const own = found((await read(product, "products", [sku]))[0], `product ${sku}${renamed}`);
    const listings = await read(listing, "listings", [sku], "ORDER BY account, offer_id");
    const { parts, plans: stock, content } = await planStock(database, key, listings);
    const plans = [...stock, ...(await planPrices(database, key)), ...content];
    const ledger = await readLedgerFacts(database, tenant, plans);
    const stocked = [sku, ...parts.map((part) => part.sku)];
    return {
      ...own,
      parts,
      listings,
      levels: await read(stockLevel, "inventory", stocked, "ORDER BY sku, warehouse"),
      reservations: await read(
        reservation,
        "reservations",
        stocked,
        `AND quantity > 0 ORDER BY account, order_id LIMIT ${RESERVATIONS_SHOWN}`,
      ),
      targets: plans
        .map((each) => ({
          ...each,
          ...deliveryOf(
            ledger.find((row) => isSame(row, each)),
            each,
          ),
        }))
        .sort((a, b) => a.account.localeCompare(b.account)),
    };
  },
});

const isSame = (a: TargetKey, b: TargetKey): boolean =>
  a.kind === b.kind && a.account === b.account && a.target === b.target;

async function planStock(
  sql: Sql,
  key: SkuKey,
  listings: readonly z.infer<typeof listing>[],
): Promise<{ parts: readonly { sku: string; unitsPerItem: number }[]; plans: Plan[]; content: Plan[] }> {
  const snapshot = await readStockState(sql, [key.tenantId], [key]);
  const state = snapshot.products.find(({ sku }) => sku === key.sku);
  const accounts = new Map(
    snapshot.tenants.flatMap((tenant) => tenant.accounts).map((account) => [account.account, account]),
  );
  const mirrored = skuRecords(snapshot, [{ ...key, cause: "", changedAtMs: 0 }]).stock;
  const shares = await readShares(sql, [key]);
  const plans = withShares(mirrored, shares).flatMap((record): Plan[] => {
    const account = accounts.get(record.account);
    const offer = state?.offers.find(
      (each) => each.account === record.account && each.offerId === record.offerId,
    );
    if (!account || !offer) return [];
    const warehouses =
      account.locations.find(({ location }) => location === record.location)?.warehouses ?? [];
    const share = shares.find((each) => targetKey(each) === targetKey(record));
    const steps = [
      ...stockSteps(record, warehouses, stockRulesOf(account, offer)),
      ...(share && record.mode === "live" ? [shareStep(share, shares)] : []),
    ];
    return [{ ...record, kind: "stock", mode: mode.parse(record.mode), value: record.quantity, steps }];
  });
  const content = listings.flatMap(({ account: name, offerId, contentMode }): Plan[] => {
    const account = accounts.get(name);
    if (!account || account.detached || !marketplaceNamed(account.marketplace).renderContent) return [];
    return [
      {
        ...account,
        kind: "content",
        offerId,
        target: offerId,
        mode: contentMode ?? account.contentMode,
        steps: [],
      },
    ];
  });
  return { parts: state?.parts ?? [], plans, content };
}

async function planPrices(sql: Sql, key: SkuKey): Promise<Plan[]> {
  const state = await readPriceState(sql, [key]);
  return priceTargets(state, MARKETPLACES).flatMap((target): Plan[] => {
    const account = state.accounts.find((each) => each.account === target.account);
    const own = state.targets
      .find((each) => each.account === target.account && each.target === target.target)
      ?.listings.find(({ sku }) => sku === key.sku);
    if (!account || !own) return [];
    const steps = priceSteps(
      target,
      own,
      account,
      (rules, item) => priceOn(rules, [item], UNROUNDED).priceMinor,
    );
    return [
      {
        ...target,
        kind: "price",
        offerId: own.offerId,
        mode: mode.parse(target.mode),
        value: target.priceMinor,
        steps,
      },
    ];
  });
}
