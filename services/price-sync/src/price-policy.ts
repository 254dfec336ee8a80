import { runBreaker } from "@shelfsync/breaker";
import type { LanePolicy } from "@shelfsync/lanes";
import {
  decideRows,
  readPrices,
  savePriceReading,
  selectDue,
  selectUncheckedPrices,
  type Coupling,
  type DueRow,
  type PriceDetail,
} from "@shelfsync/ledger";
import type { PriceReader, PriceRules, PriceWrite, PriceWriter } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { guardPrice } from "./guards";

const HOUR_MS = 3_600_000;

function toWrite({ target, detail, previousValue }: DueRow): PriceWrite {
  const { priceMinor, crossedOutMinor, unroundedMinor, currency } = detail as PriceDetail;
  return { target, priceMinor, crossedOutMinor, unroundedMinor, currency, previousMinor: previousValue };
}

export function pricePolicy(
  context: AccountContext,
  writer: PriceWriter,
  reader: PriceReader,
  rules: PriceRules,
  coupling: Coupling | undefined,
): LanePolicy<PriceWrite> {
  const { database, account } = context;
  const lane = { ...account, kind: "price" } as const;
  const hourly = { writes: writer.writesPerHour, hourMs: HOUR_MS / account.speed };

  /** Says whether there were any to check. */
  async function checkChangedPrices(): Promise<boolean> {
    const rows = await selectUncheckedPrices(database, lane, hourly.hourMs, reader.maxItems);
    await decideRows(
      context,
      "price",
      rows.filter((row) => !row.needsRead).map((row) => guardPrice(row, hourly)),
    );
    // A first price is measured against the live one, and a promotion may have ended. These come round again.
    const unread = rows.filter((row) => row.needsRead);
    if (unread.length > 0)
      await savePriceReading(context, unread, await readPrices(context, reader, rules, unread));
    return rows.length > 0;
  }

  return {
    kind: "price",
    writer,
    toWrite,
    due: () => selectDue(database, lane, writer.maxItems, coupling),
    async vet() {
      const checked = await checkChangedPrices();
      await runBreaker(context, "price");
      return checked;
    },
  };
}
