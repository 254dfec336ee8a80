// Sales on the seller's own channels, such as its shop. The request stands in for a marketplace's feed (G5).

import {
  addChannels,
  ANY_WAREHOUSE,
  applyOwnOrders,
  currency,
  databaseNow,
  findProducts,
  instant,
  minor,
  readChannels,
  readOwnWarehouses,
  readTenantCurrency,
  slug,
  validItems,
  type Channel,
  type Database,
  type ParsedItems,
  type Sql,
  type Verdict,
  type Verdicts,
} from "@shelfsync/catalog";
import { newOrder, type Order, type OrderSnapshot } from "@shelfsync/domain";
import { found } from "@shelfsync/runtime";
import { sumBy } from "es-toolkit";
import { z } from "zod";

import { CLOCK_SKEW_MS, keyOf, MOST_LINES, quantity, vendorId } from "./fields";
import { judgeEach } from "./judge-each";
import { inOrderTurns } from "./order-turns";
import { readOrdersByKey, reject } from "./stored-orders";

const MOST_CHANNELS = 50;

export const sale = z.strictObject({
  channel: slug.describe(
    "Your name for where it was sold, such as `shop`. It then stands as the order's `account`",
  ),
  orderId: vendorId,
  lines: z
    .array(z.strictObject({ sku: vendorId, quantity, unitPriceMinor: minor.optional() }))
    .min(1)
    .max(MOST_LINES),
  placedAt: instant.optional().describe("Now, if left out"),
  shipBy: instant.optional(),
  warehouse: vendorId.optional().describe("If left out, any that is not kept off sale"),
  currency: currency.optional().describe("The seller's, if left out"),
});
type Sale = z.infer<typeof sale>;

interface Facts {
  readonly now: Date;
  readonly currency: string;
  readonly channels: ReadonlyMap<string, Channel>;
  readonly presentSkus: ReadonlyMap<string, string>;
  readonly locations: ReadonlySet<string | null>;
}

export function enterSales(
  database: Database,
  tenantId: string,
  items: ParsedItems<Sale>,
): Promise<Verdicts> {
  return inOrderTurns(database, tenantId, items, (sql, batch) => enter(sql, tenantId, batch));
}

const keyOfSale = ({ channel, orderId }: Sale): string => keyOf({ account: channel, orderId });

async function enter(sql: Sql, tenantId: string, items: ParsedItems<Sale>): Promise<Verdicts> {
  const sales = validItems(items);
  const facts = await readFacts(sql, tenantId, sales);
  const keys = sales.map(({ channel, orderId }) => ({ account: channel, orderId }));
  const known = await readOrdersByKey(sql, tenantId, keys);
  const added: { channel: string; snapshot: OrderSnapshot; verdict: Verdict }[] = [];
  const newChannels = new Set<string>();

  const reply = judgeEach(items, (item) => {
    const { channel } = item;
    if (facts.channels.get(channel)?.isAccount)
      throw reject("is-an-account", `${channel} is a marketplace account, whose orders come by themselves.`);
    const earlier = known.get(keyOfSale(item));
    if (earlier) return judgeRepeat(item, earlier, facts);
    const snapshot = snapshotOf(item, facts);
    if (!facts.channels.has(channel) && !newChannels.has(channel)) {
      if (
        sumBy([...facts.channels.values()], (each) => Number(!each.isAccount)) + newChannels.size >=
        MOST_CHANNELS
      )
        throw reject("too-many-channels", `A seller may have ${MOST_CHANNELS} channels of its own.`);
      newChannels.add(channel);
    }
    known.set(keyOfSale(item), newOrder(snapshot, true, facts.now));
    const verdict: Verdict = { status: "done" };
    added.push({ channel, snapshot, verdict });
    return verdict;
  });

  if (newChannels.size > 0) await addChannels(sql, tenantId, [...newChannels]);
  for (const [account, ofChannel] of Map.groupBy(added, ({ channel }) => channel)) {
    const snapshots = ofChannel.map(({ snapshot }) => snapshot);
    for (const { orderId, lines } of await applyOwnOrders(sql, { tenantId, account }, snapshots)) {
      const short = lines.filter((line) => line.oversoldQuantity > 0);
      const lacking = short
        .map(({ sku, oversoldQuantity }) => `${oversoldQuantity} of ${sku ?? ""}`)
        .join(", ");
      const notice = { code: "oversold", detail: `It is reserved in full, but the stock lacks ${lacking}.` };
      const entry = ofChannel.find(({ snapshot }) => snapshot.orderId === orderId);
      if (entry && short.length > 0) Object.assign(entry.verdict, notice);
    }
  }
  return reply;
}

async function readFacts(sql: Sql, tenantId: string, sales: readonly Sale[]): Promise<Facts> {
  const skus = new Set(sales.flatMap(({ lines }) => lines.map(({ sku }) => sku)));
  return {
    now: await databaseNow(sql),
    currency: found(await readTenantCurrency(sql, tenantId), `tenant ${tenantId}`),
    channels: await readChannels(sql, tenantId),
    presentSkus: await findProducts(sql, tenantId, [...skus]),
    locations: new Set((await readOwnWarehouses(sql, tenantId)).map(({ location }) => location)),
  };
}

/** The lines may come in any order. */
function judgeRepeat({ orderId, lines, warehouse }: Sale, earlier: Order, facts: Facts): Verdict {
  const present = (sku: string): string => facts.presentSkus.get(sku) ?? sku;
  const given = lines.map((line) => `${line.quantity} ${present(line.sku)}`);
  const stored = earlier.lines.map((line) => `${line.orderedQuantity} ${line.sku ?? line.offerId}`);
  if (
    given.sort().join("\n") === stored.sort().join("\n") &&
    earlier.location === (warehouse ?? ANY_WAREHOUSE)
  )
    return { status: "done", code: "repeated", detail: "It was entered before, so nothing changed." };
  throw reject(
    "differs",
    `Order ${orderId} was entered with other lines or another warehouse. Cancel it, and enter the new one under another id.`,
  );
}

function snapshotOf(item: Sale, { now, presentSkus, locations, ...facts }: Facts): OrderSnapshot {
  const { orderId, warehouse, shipBy } = item;
  const unknown = item.lines.filter(({ sku }) => !presentSkus.has(sku)).map(({ sku }) => sku);
  if (unknown.length > 0)
    throw reject(
      "unknown-sku",
      `There is no product ${unknown.slice(0, 5).join(", ")}, so nothing was reserved.`,
    );
  if (!locations.has(warehouse ?? ANY_WAREHOUSE))
    throw reject("unknown-warehouse", `There is no warehouse ${warehouse ?? "that is on sale"}.`);
  const placedMs = item.placedAt === undefined ? now.getTime() : Date.parse(item.placedAt);
  if (
    placedMs > now.getTime() + CLOCK_SKEW_MS ||
    placedMs < 0 ||
    Date.parse(shipBy ?? "") < placedMs - CLOCK_SKEW_MS
  )
    throw reject(
      "impossible-time",
      "`placedAt` is in the future, or after `shipBy`. Check the clock and the time zone.",
    );
  return {
    orderId,
    placedAt: new Date(Math.min(placedMs, now.getTime())),
    location: warehouse ?? ANY_WAREHOUSE,
    status: "active",
    vendorStatus: "placed",
    handling: { stage: "to-pack", ...(shipBy && { shipBy: { at: new Date(shipBy), isEstimate: false } }) },
    lines: item.lines.map(({ sku, quantity: openQuantity, unitPriceMinor }, index) => ({
      lineId: String(index + 1),
      offerId: presentSkus.get(sku) ?? sku,
      openQuantity,
      shippedQuantity: 0,
      ...(unitPriceMinor !== undefined && {
        unitPrice: { amountMinor: unitPriceMinor, currency: item.currency ?? facts.currency },
      }),
    })),
  };
}
