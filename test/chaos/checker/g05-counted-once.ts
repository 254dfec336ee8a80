// Each order is stored once and moves only forward. Each transaction reserves what it opens and takes off what it ships. A
// late, true count moves nothing. Units cancelled for lack of stock stay reserved until a count. The counts end true, under
// each product's last SKU.
// It cannot see: orders on an ERP's count, returns, a count made between a shipment and its reading.

import type { Era, Evidence, OrderLine, Outcome, Sale } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { balances, isDuring, steps, sum } from "./history.ts";
import { renamesAreWhole } from "./renames.ts";
import { hasLeft, isOpen, isOutOfStock, trueStock } from "./truth.ts";
import { mayBeLost, orderOf } from "./wishes.ts";

export function countedOnce(evidence: Evidence, findings: Findings): void {
  booksBalance(evidence, findings);
  for (const era of evidence.eras) {
    ordersMoveForward(era, findings);
    stockMovesWithOrders(evidence, era, findings);
    trueCountsMoveNothing(evidence, era, findings);
  }
}

/** In the end the catalog has each order once, and the stock that is really there. */
export function booksBalance(outcome: Outcome, findings: Findings): void {
  const { end, products } = outcome;
  renamesAreWhole(outcome, findings);
  for (const product of products) {
    const truth = trueStock(outcome, product);
    const stored = end.inventory.find(({ sku }) => sku === product.sku);
    findings.expect(
      stored?.onHand === truth.onHand && stored.reserved === truth.reserved,
      () =>
        `${product.sku} has ${stored?.onHand} on hand and ${stored?.reserved} reserved, not ${truth.onHand} and ${truth.reserved}`,
    );
  }
  const stored = Map.groupBy(end.lines, orderOf);
  for (const [order, sales] of Map.groupBy(end.sales, orderOf)) {
    const lines = stored.get(order) ?? [];
    const units = (counts: (sale: Sale) => boolean): number =>
      sum(sales.filter(counts).map((sale) => sale.units));
    const truth = sales.map((sale) => `${sale.units} ${sale.state}`).join(" and ");
    const [line] = lines;
    findings.expect(
      lines.length === 1 && line?.open === units(isOpen) && line.shipped === units(hasLeft),
      () => `Order ${order} is ${truth}, and stored as ${JSON.stringify(lines)}`,
    );
    stored.delete(order);
  }
  for (const order of stored.keys())
    findings.expect(false, () => `Order ${order} is stored, and was never placed`);
}

function ordersMoveForward(era: Era, findings: Findings): void {
  for (const { before, after } of steps(era.orders, orderOf)) {
    if (!before || !isDuring(era, after.committedMs)) continue;
    findings.expect(
      before.status === "active" || after.status === before.status,
      () => `Order ${orderOf(after)} went from ${before.status} to ${after.status}`,
    );
  }
  for (const { before, after } of steps(era.lines, orderOf)) {
    if (!before || !isDuring(era, after.committedMs)) continue;
    findings.expect(
      after.open <= before.open && after.shipped >= before.shipped,
      () => `Order ${orderOf(after)} moved back at ${clock(after.committedMs)}`,
    );
  }
}

/** Each transaction reserves what it opens, and takes off the shelf what it ships. */
function stockMovesWithOrders({ products, journal }: Evidence, era: Era, findings: Findings): void {
  for (const { sku } of products.filter(({ role }) => role === "traded")) {
    const history = balances(era, sku);
    const lineSteps = steps(
      era.lines.filter((line) => line.sku === sku),
      orderOf,
    );
    for (const [transaction, its] of Map.groupBy(lineSteps, ({ after }) => after.transaction)) {
      const committedMs = its[0]?.after.committedMs ?? 0;
      if (!isDuring(era, committedMs)) continue;
      const moved = (field: "open" | "shipped"): number =>
        sum(its.map(({ before, after }) => after[field] - (before?.[field] ?? 0)));
      const index = history.findIndex((balance) => balance.transaction === transaction);
      const rise = (field: "onHand" | "reserved"): number =>
        index < 0 ? 0 : (history[index]?.[field] ?? 0) - (history[index - 1]?.[field] ?? 0);
      const missing = (counts: (line: OrderLine) => boolean): number =>
        sum(
          its
            .filter(({ after }) => isOutOfStock(journal, orderOf(after)) && counts(after))
            .map(({ before, after }) => (before?.open ?? after.ordered) - after.open),
        );
      // Few feeds give a reason, so a restore that loses the request may lose that too. A count ends the restore.
      const isReasonKnown = (line: OrderLine): boolean =>
        !journal.restores.some(({ fromMs, untilMs }) => committedMs > fromMs && committedMs < untilMs) ||
        journal.asks.some(
          (ask) =>
            orderOf(ask) === orderOf(line) &&
            ask.requestId !== undefined &&
            ask.doneMs < committedMs &&
            !mayBeLost(journal, ask),
        );
      const kept = rise("reserved") - moved("open");
      findings.expect(
        kept >= missing(isReasonKnown) && kept <= missing(() => true) && rise("onHand") === -moved("shipped"),
        () =>
          `At ${clock(committedMs)} orders for ${sku} opened ${moved("open")} and shipped ${moved("shipped")}, ` +
          `but reserved moved by ${rise("reserved")} and on hand by ${rise("onHand")}`,
      );
    }
  }
}

/** With what has shipped and come in since, a true count comes to what the books had, however late it is handed in. */
function trueCountsMoveNothing({ journal }: Evidence, era: Era, findings: Findings): void {
  const byOrders = new Set(era.lines.map(({ transaction }) => transaction));
  for (const { sku, value, begunMs, doneMs } of journal.stocktakes.filter((entry) =>
    isDuring(era, entry.begunMs),
  )) {
    const history = balances(era, sku);
    const moved = sum(
      history.map(({ transaction, committedMs, onHand }, index) =>
        committedMs >= begunMs && committedMs <= doneMs && !byOrders.has(transaction)
          ? onHand - (history[index - 1]?.onHand ?? 0)
          : 0,
      ),
    );
    findings.expect(
      moved === 0,
      () => `At ${clock(doneMs)} a true, dated count of ${value} moved ${sku} by ${moved}`,
    );
  }
}
