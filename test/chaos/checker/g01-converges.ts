// In the end each offer shows the stock, price and title that the journal and the sandbox's orders give, or its row has the
// hold or refusal that the run arranged.
// It cannot see: bundles, stock rules, shares, promotions, the breaker.

import type { Account, LedgerRow, Offer, Outcome, Product } from "./evidence.ts";
import type { Findings } from "./findings.ts";
import { listings, targetOf } from "./history.ts";
import { isWildStep, lastOf, trueStock } from "./truth.ts";
import { asCharged, asShown } from "./vendors.ts";

/** Every live target shows what it should, or its row gives the one reason that the run arranged. */
export function converges(outcome: Outcome, findings: Findings): void {
  const rows = new Map(outcome.end.ledger.map((row) => [targetOf(row), row]));
  for (const { account, product } of listings(outcome)) {
    if (product.role === "dry-run") continue;
    const offer = outcome.end.offers.find(
      (each) => each.account === account.name && each.sku === product.sku,
    );
    if (!offer) throw new Error(`${account.name} has no offer ${product.sku}`);
    for (const { kind, shown, wanted, excuses } of expectations(outcome, account, product, offer)) {
      const target = targetOf({ kind, account: account.name, sku: product.sku });
      const row = rows.get(target);
      const isExcused = row?.dirty === true && excuses.some((why) => why === row.code || why === row.status);
      findings.expect(
        isExcused || (shown === wanted && row !== undefined && isAtRest(row)),
        () =>
          `The ${target} shows ${shown} and should show ${wanted}; its row has ${row?.value}, ` +
          `${row?.dirty ? "dirty" : "clean"}, ${row?.status} ${row?.code ?? ""}`,
      );
    }
  }
}

/** A row may still wait to repeat its value after a lost write, for minutes at the speed of life. */
const isAtRest = (row: LedgerRow): boolean =>
  !row.dirty ||
  (row.status === "confirmed" &&
    row.confirmedValue === row.value &&
    (row.resendAfterMs ?? 0) > (row.confirmedMs ?? 0) + 10_000);

interface Expectation {
  readonly kind: LedgerRow["kind"];
  readonly shown: number | string | undefined;
  readonly wanted: number | string | null | undefined;
  readonly excuses: readonly string[];
}

function expectations(outcome: Outcome, account: Account, product: Product, offer: Offer): Expectation[] {
  const { onHand, reserved } = trueStock(outcome, product);
  const listPriceMinor = lastOf(outcome.journal.prices, product.sku) ?? 0;
  const priceMinor = asCharged(account, listPriceMinor);
  // Steps are measured over the whole run, and so from its first price too.
  const firstMinor = outcome.journal.prices.find(({ sku }) => sku === product.sku)?.value ?? 0;
  const isWild =
    priceMinor !== null &&
    (isWildStep(offer.priceMinor, priceMinor) || isWildStep(firstMinor, listPriceMinor));
  const holds = [
    ...(priceMinor === null ? ["no-exchange-rate"] : []),
    ...(listPriceMinor < product.floorMinor ? ["below-floor"] : []),
    ...(isWild ? ["step-too-large"] : []),
  ];
  const isRefused = product.role === "refused" && account.marketplace === "ozon";
  const title = lastOf(outcome.journal.titles, product.sku);
  return [
    {
      kind: "stock",
      shown: offer.quantity,
      wanted: asShown(account, onHand - reserved),
      excuses: isRefused ? ["rejected"] : [],
    },
    { kind: "price", shown: offer.priceMinor, wanted: priceMinor, excuses: holds },
    ...(account.managesContent
      ? [{ kind: "content" as const, shown: offer.title, wanted: title, excuses: [] }]
      : []),
  ];
}
