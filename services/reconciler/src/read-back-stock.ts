import { databaseNow, POLL_WANTED_CHANNEL, type AccountKey, type Sql } from "@shelfsync/catalog";
import { judgeStock, shownStock } from "@shelfsync/domain";
import { accountKey } from "@shelfsync/events";
import { reflectsOrders, saveObservations, type StockDetail } from "@shelfsync/ledger";
import type { OrderFeed, StockReader } from "@shelfsync/ports";
import { reportUnreadableCounts } from "@shelfsync/transport";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings, type Finding } from "./findings";
import type { Pace } from "./passes";
import { repairDrift } from "./repair";
import type { SettledRow } from "./rows-to-read";

export interface StockSource {
  readonly reader: StockReader;
  readonly maxQuantity: number;
  readonly orderFeed: Pick<OrderFeed, "sweepMs"> | undefined;
}

export async function readBackStock(
  context: AccountContext,
  { reader, maxQuantity, orderFeed }: StockSource,
  rows: readonly SettledRow[],
  pace: Pace,
): Promise<void> {
  const { database, account } = context;
  const readAt = await databaseNow(database);
  const live = await reader.read(
    rows.map(({ target, offerId, detail }) => ({
      target,
      offerId,
      location: (detail as StockDetail).location,
    })),
  );
  const unreadable = rows.filter(({ target }) => live.get(target)?.quantity === null);
  await reportUnreadableCounts(database, account, unreadable);
  const sightings = rows.flatMap((row) => {
    // What the marketplace does not mention, nobody can buy.
    const { quantity, setTo = quantity, wrongSetting, offSale } = live.get(row.target) ?? { quantity: 0 };
    if (quantity === null || setTo === null) return [];
    // A share runs down with no write, so the figure last set is above it.
    const ranDown = (row.detail as StockDetail).shareId !== undefined && quantity === row.value;
    return {
      row,
      shown: shownStock(ranDown ? quantity : setTo, row.value, maxQuantity),
      wrongSetting,
      offSale,
    };
  });
  await saveObservations(
    database,
    { ...account, kind: "stock" },
    [
      ...sightings.map(({ row, shown, offSale }) => ({
        target: row.target,
        value: shown,
        detail: offSale ? { offSale } : null,
      })),
      // It is read again in its turn.
      ...unreadable.map(({ target }) => ({ target, value: null, detail: null })),
    ],
    readAt,
  );
  const newlyOffSale = sightings.flatMap(({ row, offSale }): Finding[] =>
    offSale && row.value > 0 && offSale.code !== row.offSaleCode
      ? [
          {
            ...row,
            status: "off-sale",
            cause: "not-for-sale",
            vendorCode: offSale.code,
            message: offSale.message,
          },
        ]
      : [],
  );
  if (newlyOffSale.length > 0) await recordFindings(context, "stock", () => Promise.resolve(newlyOffSale));

  const misconfigured = sightings.flatMap(({ row, shown, wrongSetting }) =>
    wrongSetting && shown === row.value ? [{ row, message: wrongSetting }] : [],
  );
  await repairDrift(context, "stock", misconfigured, pace, readAt);

  const differing = sightings.filter(({ row, shown }) => shown !== row.value);
  if (differing.length === 0) return;
  const ordersKnownUntil = await readOrderCoverage(
    database,
    account,
    differing.map(({ row }) => row.target),
  );
  const judged = Map.groupBy(differing, ({ row, shown }) =>
    judgeStock({
      wanted: row.value,
      shown,
      suspectedAtMs: shown === row.observedValue ? (row.differsSince?.getTime() ?? null) : null,
      ordersKnownUntilMs: orderFeed ? (ordersKnownUntil.get(row.target) ?? -Infinity) : Infinity,
      settleMs: pace.settleMs,
      sweepMs: orderFeed?.sweepMs ?? 0,
    }),
  );
  if (judged.has("suspect"))
    await database.rows("SELECT pg_notify($1, $2)", [POLL_WANTED_CHANNEL, accountKey(account)]);
  const drifts = (judged.get("drift") ?? []).map(({ row, shown }) => ({
    row,
    message: `It shows ${shown} instead of ${row.value}`,
  }));
  await repairDrift(context, "stock", drifts, pace, readAt);
}

/** Leaves out a target whose row does not yet reflect every stored order. */
async function readOrderCoverage(
  sql: Sql,
  { tenantId, account }: AccountKey,
  targets: readonly string[],
): Promise<Map<string, number>> {
  const rows = await sql.rows<{ target: string; until: Date }>(
    `SELECT l.target, f.covered_until AS until FROM delivery.ledger l JOIN catalog.order_feeds f USING (tenant_id, account)
     WHERE (l.kind, l.tenant_id, l.account) = ($1, $2, $3) AND l.target = ANY($4)
       AND ${reflectsOrders("l")} AND f.covered_until IS NOT NULL`,
    ["stock", tenantId, account, targets],
  );
  return new Map(rows.map(({ target, until }) => [target, until.getTime()]));
}
