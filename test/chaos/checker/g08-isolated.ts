// Until a process fails, the bystander's figures reach Ozon, Wildberries and Yandex Market within 6 s. No call names another
// seller's SKU, and no key reads another seller.
// It cannot see: delays under 6 s, and huge sellers.

import type { Evidence } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { listings, shownValues } from "./history.ts";

/** Well under the 10 s for which a neighbour's call hangs. */
const DELIVERED_WITHIN_MS = 6000;
/** Elsewhere a figure may wait for a price, for a reading or behind a backlog. */
const BATCHING = ["ozon", "wildberries", "yandex-market"];

export function sellersAreIsolated(evidence: Evidence, findings: Findings): void {
  if (!evidence.untimed) bystandersAreServed(evidence, findings);
  const { accounts, products, calls, journal } = evidence;
  for (const account of accounts) {
    const foreign = products.filter(({ tenant }) => tenant !== account.tenant);
    const sent = calls
      .filter((call) => call.account === account.name)
      .map(({ path, text }) => path + text)
      .join("\n");
    const leaked = foreign.find(({ sku }) => sent.includes(sku));
    findings.expect(!leaked, () => `${account.name} was told of another seller's ${leaked?.sku}`);
  }
  for (const { path, status } of journal.trespasses)
    findings.expect(status === 403 || status === 404, () => `Another seller's key got ${status} for ${path}`);
}

/** Judged from the first marketplace fault until the first fault or control that may delay everyone. */
function bystandersAreServed(evidence: Evidence, findings: Findings): void {
  const { journal, calls } = evidence;
  const shown = shownValues(evidence);
  const fromMs = calls.find(({ fault }) => fault !== undefined)?.atMs ?? Infinity;
  for (const { account, product } of listings(evidence)) {
    if (!account.bystander || product.role !== "counted" || !BATCHING.includes(account.marketplace)) continue;
    const untilMs = Math.min(
      ...journal.outages.map((outage) => outage.fromMs),
      ...journal.controls
        .filter(({ accounts }) => accounts.includes(account.name))
        .map(({ begunMs }) => begunMs),
    );
    const figures = journal.figures.filter(({ sku }) => sku === product.sku);
    for (const [index, { begunMs, doneMs }] of figures.entries()) {
      const deadlineMs = doneMs + DELIVERED_WITHIN_MS;
      if (doneMs < fromMs || doneMs > untilMs) continue;
      const values = shown(
        { kind: "stock", account: account.name, sku: product.sku },
        begunMs,
        Math.min(deadlineMs, untilMs),
      );
      const arrived = figures
        .slice(index)
        .some((figure) => figure.begunMs < deadlineMs && values.includes(figure.value));
      if (arrived || deadlineMs <= untilMs)
        findings.expect(
          arrived,
          () =>
            `${product.sku}, set at ${clock(doneMs)}, took over ${DELIVERED_WITHIN_MS} ms to reach ${account.name}`,
        );
    }
  }
}
