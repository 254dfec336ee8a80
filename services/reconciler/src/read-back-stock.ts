import { databaseNow, requestOrderPoll, type Pace } from "@shelfsync/catalog";
import { judgeStock, shownStock } from "@shelfsync/domain";
import {
  isFallsOnly,
  readOrderCoverage,
  saveObservations,
  type SettledRow,
  type StockDetail,
} from "@shelfsync/ledger";
import type { OrderFeed, StockReader } from "@shelfsync/ports";
import { reportUnreadableCounts } from "@shelfsync/transport";
import type { AccountContext } from "@shelfsync/workers";

import { reportFindings, type Finding } from "./findings";
import { repairDrift } from "./repair";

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
  const observations = rows.flatMap((row) => {
    // What the marketplace does not mention, nobody can buy.
    const { quantity, setTo = quantity, wrongSetting, offSale } = live.get(row.target) ?? { quantity: 0 };
    if (quantity === null || setTo === null) return [];
    // A share runs down with no write, so the figure last set is above it.
    const ranDown = (row.detail as StockDetail).shareId !== undefined && quantity === row.value;
    const fallsOnly = isFallsOnly(row);
    const shown = shownStock(ranDown || fallsOnly ? quantity : setTo, row.value, maxQuantity);
    return {
      row,
      shown,
      // Less than a provisional listing's figure is no drift, and its settings are still the seller's.
      agrees: fallsOnly ? shown <= row.value : shown === row.value,
      wrongSetting: fallsOnly ? undefined : wrongSetting,
      offSale,
    };
  });
  await saveObservations(
    database,
    { ...account, kind: "stock" },
    [
      ...observations.map(({ row, shown, agrees, offSale }) => ({
        target: row.target,
        value: shown,
        standsFor: agrees ? row.value : undefined,
        detail: offSale ? { offSale } : null,
      })),
      // It is read again when it is next due.
      ...unreadable.map(({ target }) => ({ target, value: null, detail: null })),
    ],
    readAt,
  );
  const newlyOffSale = observations.flatMap(({ row, offSale }): Finding[] =>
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
  await reportFindings(context, "stock", newlyOffSale);

  const misconfigured = observations.flatMap(({ row, shown, wrongSetting }) =>
    wrongSetting && shown === row.value ? [{ row, message: wrongSetting }] : [],
  );
  await repairDrift(context, "stock", misconfigured, pace, readAt);

  const differing = observations.filter(({ agrees }) => !agrees);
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
      firstSeenAtMs: shown === row.observedValue ? (row.differsSince?.getTime() ?? null) : null,
      ordersKnownUntilMs: orderFeed ? (ordersKnownUntil.get(row.target) ?? -Infinity) : Infinity,
      settleMs: pace.settleMs,
      sweepMs: orderFeed?.sweepMs ?? 0,
    }),
  );
  if (judged.has("unconfirmed")) await requestOrderPoll(database, account);
  const drifts = (judged.get("drift") ?? []).map(({ row, shown }) => ({
    row,
    message: `It shows ${shown} instead of ${row.value}`,
  }));
  await repairDrift(context, "stock", drifts, pace, readAt);
}
