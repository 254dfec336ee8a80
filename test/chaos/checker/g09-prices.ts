import type { Evidence } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { accountNamed, targetOf, writes } from "./history.ts";
import { isWildStep } from "./truth.ts";
import { asCharged } from "./vendors.ts";

export function pricesFailClosed(evidence: Evidence, findings: Findings): void {
  for (const write of writes(evidence).filter(({ kind }) => kind === "price")) {
    const product = evidence.products.find(({ sku }) => sku === write.sku);
    const floorMinor = asCharged(accountNamed(evidence, write.account), product?.floorMinor ?? NaN);
    findings.expect(
      floorMinor !== null && write.to >= floorMinor && !isWildStep(write.from, write.to),
      () =>
        `The ${targetOf(write)} went from ${write.from} to ${write.to} at ${clock(write.atMs)}, ` +
        (floorMinor === null ? "with no exchange rate" : `with a floor of ${floorMinor}`),
    );
  }
  for (const row of evidence.end.ledger.filter(
    ({ kind, stage, dirty }) => kind === "price" && dirty && stage === "held",
  ))
    findings.expect(row.code !== null, () => `The ${targetOf(row)} is held, and does not say why`);
}
