// A request that was answered as stored exists once, and ends. A refusal is in the inbox, and did nothing. What is done is
// true on the marketplace. Nothing ships or is cancelled beyond what was asked, and no write is repeated without a reading.
// A restore may lose the requests made since its backup began, and may leave Ozon's pending parts to a person. It excuses no
// second shipment.
// It cannot see: orders that the seller delivers on Ozon, Wildberries and Yandex Market, marking codes, labels, returns.

import type { Call, Evidence, OrderAct, Outcome, StoredRequest, Wish } from "./evidence.ts";
import { clock, type Findings } from "./findings.ts";
import { accountNamed, sum } from "./history.ts";
import { isOpen } from "./truth.ts";
import { isHandOver, isOrderWrite } from "./vendors.ts";
import { distinct, mayBeLost, nameOf, orderOf } from "./wishes.ts";

const ROUNDING_MS = 2;

export function actedOnOnce(evidence: Evidence, findings: Findings): void {
  requestsEnd(evidence, findings);
  refusalsAreSeen(evidence, findings);
  doneIsTrue(evidence, findings);
  nothingBeyondWhatWasAsked(evidence, findings);
  repeatsFollowReadings(evidence, findings);
}

/** What the run has put G13 through. */
export const faultedWrites = (evidence: Evidence): Call[] =>
  evidence.calls.filter((call) => {
    const account = accountNamed(evidence, call.account);
    return call.fault !== undefined && (isOrderWrite(account, call) || isHandOver(account, call));
  });

export function requestsEnd(outcome: Outcome, findings: Findings): void {
  const { journal, end } = outcome;
  for (const ask of journal.asks) {
    if (ask.requestId === undefined || mayBeLost(journal, ask)) continue;
    findings.expect(
      end.requests.some((request) => request.id === ask.requestId && nameOf(request) === nameOf(ask)),
      () => `The request to ${nameOf(ask)} was answered as stored at ${clock(ask.doneMs)}, and is gone`,
    );
  }
  for (const request of end.requests)
    findings.expect(
      request.state !== "pending",
      () => `The request to ${nameOf(request)} has not ended: ${request.code}`,
    );
  const standing = end.requests.filter(({ state, action }) => state !== "refused" && action !== "hand-over");
  for (const [name, its] of Map.groupBy(standing, nameOf))
    findings.expect(its.length === 1, () => `The request to ${name} is stored ${its.length} times`);
  handOversTakeTheGoods(outcome, findings);
}

/** The marketplace scans in, after a while, what was packed before a hand-over was asked for. */
function handOversTakeTheGoods({ end }: Outcome, findings: Findings): void {
  const done = end.requests.filter(({ state }) => state === "done");
  for (const handOver of done.filter(({ action }) => action === "hand-over")) {
    const packed = done.filter(
      ({ account, action, part, endedMs }) =>
        account === handOver.account && action === "ship" && !part && endedMs < handOver.requestedMs,
    );
    const left = end.sales.find((sale) => isOpen(sale) && packed.map(orderOf).includes(orderOf(sale)));
    findings.expect(
      !left,
      () =>
        `The hand-over of ${clock(handOver.requestedMs)} is done, and left ${left && orderOf(left)} behind`,
    );
  }
}

/** Asking again answers a refusal, and so does shipping the whole order or cancelling it. */
const answers = (later: Wish, refused: Wish): boolean =>
  nameOf(later) === nameOf(refused) ||
  (orderOf(later) === orderOf(refused) &&
    refused.action === "ship" &&
    (later.action === "cancel" || (later.action === "ship" && !later.part)));

function refusalsAreSeen({ end, refusalsInInbox }: Evidence, findings: Findings): void {
  for (const request of end.requests.filter(({ state }) => state === "refused")) {
    findings.expect(
      refusalsInInbox.includes(request.id) ||
        end.requests.some((later) => later.id > request.id && answers(later, request)),
      () => `The refusal to ${nameOf(request)} is not in the inbox`,
    );
  }
}

const shipmentsOf = ({ acts }: Evidence, order: string): OrderAct[] =>
  acts.filter((act) => orderOf(act) === order && (act.shippedUnits ?? 0) > 0);

const unitsIn = (shipments: readonly OrderAct[]): number =>
  sum(shipments.map((act) => act.shippedUnits ?? 0));

/** G5 judges the sales from elsewhere, which have no marketplace. */
const onMarketplaces = <Item extends Wish>({ accounts }: Evidence, wishes: readonly Item[]): Item[] =>
  wishes.filter(
    ({ account, action }) => action !== "hand-over" && accounts.some(({ name }) => name === account),
  );

function doneIsTrue(evidence: Evidence, findings: Findings): void {
  const { journal, end } = evidence;
  const claims: (Wish & { endedMs: number })[] = onMarketplaces(evidence, [
    ...end.requests.filter(({ state }) => state === "done"),
    // The API says by itself that there is nothing left to do.
    ...journal.asks
      .filter(({ status, requestId }) => status === "done" && requestId === undefined)
      .map((ask) => ({ ...ask, endedMs: ask.doneMs })),
  ]);
  for (const claim of claims) {
    const order = orderOf(claim);
    const sales = end.sales.filter((sale) => orderOf(sale) === order);
    const byThen = ({ atMs }: { atMs: number }): boolean => atMs <= claim.endedMs + ROUNDING_MS;
    const isShipped = (): boolean => {
      if (journal.portalShipments.some((each) => orderOf(each) === order && byThen(each))) return true;
      const units = unitsIn(shipmentsOf(evidence, order).filter(byThen));
      if (!claim.part) return units > 0 && sales.every(({ state }) => state !== "new");
      const parts = distinct(
        claims.filter((each) => orderOf(each) === order && each.endedMs <= claim.endedMs),
      );
      return units >= sum(parts.map(({ part }) => part?.units ?? 0));
    };
    findings.expect(
      claim.action === "ship"
        ? isShipped()
        : !sales.some(isOpen) && sales.some(({ state }) => state === "cancelled"),
      () =>
        `The request to ${nameOf(claim)} was done at ${clock(claim.endedMs)}, which the marketplace denies`,
    );
  }
}

/** The manual's refusal of a pending part, which says that it may have been shipped. */
const isLeftToAPerson = (evidence: Evidence, { code, part, account, requestedMs }: StoredRequest): boolean =>
  code === "restored" &&
  part !== undefined &&
  accountNamed(evidence, account).marketplace === "ozon" &&
  evidence.journal.restores.some(({ fromMs }) => requestedMs < fromMs);

function nothingBeyondWhatWasAsked(evidence: Evidence, findings: Findings): void {
  const { journal, end, acts } = evidence;
  const unrefused = [
    ...end.requests.filter((request) => request.state !== "refused" || isLeftToAPerson(evidence, request)),
    ...journal.asks.filter((ask) => mayBeLost(journal, ask)),
  ];
  for (const [order, sales] of Map.groupBy(end.sales, orderOf)) {
    const its = (wishes: readonly Wish[], isShip: boolean): Wish[] =>
      distinct(wishes.filter((wish) => orderOf(wish) === order && (wish.action === "ship") === isShip));
    const shipments = shipmentsOf(evidence, order);
    const fit = (wishes: readonly Wish[]): boolean =>
      shipments.length <= wishes.length &&
      unitsIn(shipments) <=
        sum(wishes.map(({ part }) => part?.units ?? sum(sales.map(({ units }) => units))));
    if (shipments.length > 0) {
      const asked = its(journal.asks, true);
      const what = `Order ${order} had ${shipments.length} shipments, of ${unitsIn(shipments)} units`;
      findings.expect(fit(asked), () => `${what}, where ${asked.length} were asked for`);
      // A parcel that is cancelled as it is packed never leaves, and "do not send it" is then the true answer.
      const wasUnpacked = sales.every(({ state }) => state === "cancelled");
      if (fit(asked) && !wasUnpacked)
        findings.expect(fit(its(unrefused, true)), () => `${what}, though a request for one was refused`);
    }
    if (
      acts.some((act) => orderOf(act) === order && act.step.startsWith("cancel") && act.outcome === "applied")
    )
      findings.expect(
        its(unrefused, false).length > 0,
        () => `Order ${order} was cancelled, though that was refused or never asked for`,
      );
  }
}

/** Only the time of day tells Amazon's confirmation from its repeat. */
const wordingOf = ({ method, path, text }: Call): string =>
  `${method} ${path} ${text.replace(/"shipDate":"[^"]*"/, "")}`;

function repeatsFollowReadings(evidence: Evidence, findings: Findings): void {
  const reads = evidence.acts.filter(({ step }) => step === "read");
  const decided = new Map(evidence.acts.filter(({ step }) => step !== "read").map((act) => [act.call, act]));
  for (const account of evidence.accounts) {
    // An expired token leaves no doubt, and the call is made again at once with a new one.
    const calls = evidence.calls.filter(
      (call) => call.account === account.name && isOrderWrite(account, call) && call.status !== 401,
    );
    // A call that failed before the marketplace looked at it is known by its twin.
    const writes = calls.flatMap((call) => {
      const twin = calls.find((each) => decided.has(each.seq) && wordingOf(each) === wordingOf(call));
      const act = decided.get(call.seq) ?? (twin && decided.get(twin.seq));
      return act ? [{ call, order: orderOf(act), step: act.step }] : [];
    });
    for (const its of Map.groupBy(writes, ({ order, step }) => `${step} ${order}`).values()) {
      for (const [index, { call, order, step }] of its.slice(1).entries()) {
        const earlierSeq = its[index]?.call.seq ?? 0;
        findings.expect(
          reads.some((read) => orderOf(read) === order && read.call > earlierSeq && read.call < call.seq),
          () => `The ${step} of ${order} was repeated at ${clock(call.atMs)} without a reading`,
        );
      }
    }
  }
}
