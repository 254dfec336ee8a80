import { formatPrice, showsOurPart } from "@shelfsync/domain";
import { decideRows, readPrices, savePriceReading, type Decision, type PriceDetail } from "@shelfsync/ledger";
import type { PriceReader, PriceRules } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings, type Finding } from "./findings";
import type { Pace } from "./passes";
import { markQuarantined, repairDrift } from "./repair";
import type { SettledRow } from "./rows-to-read";

export async function readBackPrices(
  context: AccountContext,
  reader: PriceReader,
  rules: PriceRules,
  rows: readonly SettledRow[],
  pace: Pace,
): Promise<void> {
  const reading = await readPrices(context, reader, rules, rows);
  const sightings = rows.map((row) => ({
    row,
    wanted: row.detail as PriceDetail,
    shown: reading.shown.get(row.target),
  }));
  const seen = sightings.flatMap(({ shown, ...rest }) =>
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
  if (newlyPromoted.length > 0) await recordFindings(context, "price", () => Promise.resolve(newlyPromoted));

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

  const vanished = sightings.filter(
    ({ row, shown }) => !shown && (row.observedValue !== null || !row.readSinceWrite),
  );
  if (vanished.length > 0) {
    const finding = {
      status: "missing",
      cause: "not-listed",
      message: "The marketplace has no such price",
    } as const;
    await recordFindings(context, "price", () =>
      Promise.resolve(vanished.map(({ row }) => ({ ...row, ...finding }))),
    );
  }

  const isQuarantined = ({ row }: { row: SettledRow }): boolean =>
    !row.agreedSinceWrite && inQuarantine.has(row.target);
  await markQuarantined(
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
