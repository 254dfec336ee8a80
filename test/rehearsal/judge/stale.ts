// After a restore, no figure or price goes out that the seller had replaced by the time of the loss.
// It cannot see: stock that buyers draw on, which G4 judges.
import type { Evidence } from "../../chaos/checker/evidence.ts";
import { clock, type Findings } from "../../chaos/checker/findings.ts";
import { accountNamed, targetOf, writes } from "../../chaos/checker/history.ts";
import { asCharged, asShown } from "../../chaos/checker/vendors.ts";

export function nothingStaleIsSent(evidence: Evidence, findings: Findings): void {
  const { journal, products } = evidence;
  const traded = new Set(products.filter(({ role }) => role === "traded").map(({ sku }) => sku));
  for (const { fromMs } of journal.restores) {
    for (const write of writes(evidence).filter(({ arrivedMs }) => arrivedMs >= fromMs)) {
      // A write of a whole offer repeats what it leaves alone.
      if (write.to === write.from) continue;
      if (write.kind === "stock" && traded.has(write.sku)) continue;
      const account = accountNamed(evidence, write.account);
      const [entries, convert] =
        write.kind === "stock" ? [journal.figures, asShown] : [journal.prices, asCharged];
      const given = entries.filter(({ sku, begunMs }) => sku === write.sku && begunMs <= write.arrivedMs);
      const current = given.slice(
        Math.max(
          0,
          given.findLastIndex(({ doneMs }) => doneMs <= fromMs),
        ),
      );
      findings.expect(
        current.some(({ value }) => convert(account, value) === write.to),
        () =>
          `The ${targetOf(write)} was sent ${write.to} at ${clock(write.arrivedMs)}, which is from before the loss`,
      );
    }
  }
}
