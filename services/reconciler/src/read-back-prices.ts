import type { Pace } from "@shelfsync/catalog";
import { formatPrice, showsOurPart } from "@shelfsync/domain";
import {
  decideRows,
  readPrices,
  savePriceReading,
  type Decision,
  type PriceDetail,
  type SettledRow,
} from "@shelfsync/ledger";
import type { PriceReader, PriceRules } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { reportFindings, type Finding } from "./findings";
import { repairDrift, reportQuarantined } from "./repair";

export async function readBackPrices(
  context: AccountContext,
  reader: PriceReader,
  rules: PriceRules,
  rows: readonly SettledRow[],
  pace: Pace,
): Promise<void> {
  const reading = await readPrices(context, reader, rules, rows);
  const observations = rows.map((row) => ({
    row,
    wanted: row.detail as PriceDetail,
    shown: reading.shown.get(row.target),
  }));
  const seen = observations.flatMap(({ shown, ...rest }) =>
    shown ? [{ ...rest, shown, agrees: reading.agreeing.has(rest.row.target) }] : [],
  );
  // Our price would end the seller's promotion. The difference is drift again once that is over.
  const differing = seen.filter(
    ({ row, shown, agrees }) => !agrees && !row.quarantined && !shown.marketplacePromotion,
  );
  // A price that has shown since its write is not in quarantine, which saves a call where calls are few.
  const inQuarantine = differing.some(({ row }) => !row.agreedSinceWrite)
    ? await reader.quarantined()
    : new Set<string>();

  await savePriceReading(context, rows, reading);

  const newlyPromoted = seen.flatMap(({ row, shown }): Finding[] => {
    const promotion = shown.marketplacePromotion;
    if (!promotion || row.observedValue === shown.priceMinor) return [];
    const message =
      promotion.underFloor?.message ?? `The promotion "${promotion.name}" sells it for ${formatPrice(shown)}`;
    return [
      {
        ...row,
        status: "promoted",
        cause: promotion.underFloor ? "under-floor" : "marketplace-promotion",
        message,
      },
    ];
  });
  await reportFindings(context, "price", newlyPromoted);

  const released = seen.filter(({ row, agrees }) => agrees && row.quarantined);
  const outcome = {
    status: "confirmed",
    code: "left-quarantine",
    message: "The marketplace now shows this price",
  } as const;
  await decideRows(
    context,
    "price",
    released.map(({ row }): Decision => ({ row, stage: "send", outcome })),
  );

  const vanished = observations.filter(
    ({ row, shown }) => !shown && (row.observedValue !== null || !row.readSinceWrite),
  );
  const message = "The marketplace has no such price";
  await reportFindings(
    context,
    "price",
    vanished.map(({ row }) => ({ ...row, status: "missing", cause: "not-listed", message })),
  );

  const isQuarantined = ({ row }: { row: SettledRow }): boolean =>
    !row.agreedSinceWrite && inQuarantine.has(row.target);
  await reportQuarantined(
    context,
    differing.filter(isQuarantined).map(({ row }) => row),
  );
  const drifts = differing
    .filter((each) => !isQuarantined(each))
    .map(({ row, shown, wanted }) => ({
      row,
      message:
        showsOurPart(shown, wanted) && !shown.mixed
          ? `It shows ${formatPrice(shown)}, and not all that the seller had set beside it`
          : `It shows ${formatPrice(shown)}${shown.mixed ? " and others" : ""} instead of ${formatPrice(wanted)}`,
    }));
  await repairDrift(context, "price", drifts, pace, reading.readAt);
}
