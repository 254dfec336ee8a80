// price-sync folds the desired-price topic into the ledger, and runs a price lane for each account that it owns.
// A changed price passes the guards, and then the breaker, before it is sent.

import { runBreaker } from "@shelfsync/breaker";
import { topics } from "@shelfsync/events";
import { findDueLanes, LANE_CHANNELS, laneActivities } from "@shelfsync/lanes";
import {
  couplingOf,
  decideRows,
  foldDesired,
  observeBacklog,
  priceValue,
  readOrderFreshnessMs,
  readPrices,
  savePriceReading,
  selectDue,
  selectUncheckedPrices,
  type DueRow,
  type PriceDetail,
} from "@shelfsync/ledger";
import type { Marketplace, PriceWrite } from "@shelfsync/ports";
import { MARKETPLACES } from "@shelfsync/registry";
import type { Service } from "@shelfsync/runtime";
import { serveAccounts, type AccountContext, type Activity } from "@shelfsync/workers";
import { partition } from "es-toolkit";

import { guardPrice } from "./guards";

const HOUR_MS = 3_600_000;

export async function start(service: Service): Promise<void> {
  const orderFreshnessMs = readOrderFreshnessMs();
  const database = await serveAccounts(service, {
    name: "price-sync",
    topic: topics.desiredPrices,
    marketplaces: MARKETPLACES,
    channels: LANE_CHANNELS,
    consume: (sql, records) => foldDesired(sql, "price", records, priceValue),
    findDue: (sql) => findDueLanes(sql, "price"),
    activities: (context, marketplace) => deliverPrices(context, marketplace, orderFreshnessMs),
  });
  observeBacklog(database, "price");
}

function deliverPrices(
  context: AccountContext,
  marketplace: Marketplace,
  orderFreshnessMs: number,
): Activity[] {
  const { database, account } = context;
  const lane = { ...account, kind: "price" } as const;
  const link = context.link("price");
  const [writer, reader] = [marketplace.priceWriter(link), marketplace.priceReader(link)];
  const coupling = couplingOf(writer, marketplace, orderFreshnessMs);
  const hourly = { writes: writer.writesPerHour, hourMs: HOUR_MS / account.speed };

  return laneActivities(context, link, {
    kind: "price",
    writer,
    async check() {
      const rows = await selectUncheckedPrices(database, lane, hourly.hourMs, reader.maxItems);
      const [unread, known] = partition(rows, (row) => row.needsRead);
      const decisions = known.map((row) => guardPrice(row, hourly));
      await decideRows(context, "price", decisions);
      // A first price is measured against the live one, and a promotion may have ended. The next check takes these.
      if (unread.length > 0)
        await savePriceReading(
          context,
          unread,
          await readPrices(context, reader, marketplace.priceRules, unread),
        );
      await runBreaker(context, "price");
      return rows.length > 0;
    },
    due: () => selectDue(database, lane, writer.maxItems, coupling),
    toWrite,
  });
}

function toWrite({ target, detail, previousValue }: DueRow): PriceWrite {
  const { priceMinor, crossedOutMinor, unroundedMinor, currency } = detail as PriceDetail;
  return { target, priceMinor, crossedOutMinor, unroundedMinor, currency, previousMinor: previousValue };
}
