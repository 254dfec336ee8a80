// One bad item fails a whole request. The writer then remembers which writes may be at fault, and `pick` keeps
// them away from the rest. Each write stays one request, so a sell-out never waits while a culprit is sought.
import {
  byTarget,
  clip,
  deferred,
  Isolation,
  type Problem,
  rejected,
  type Verdict,
  type Write,
} from "@shelfsync/ports";

import { Refusal } from "./api";

export const OFFER_NOT_FOUND = rejected("offer-not-found", "Yandex Market has no offer with this id");

/** Yandex trims an id, so one with spaces around it would reach another offer. */
export function rejectOfferId(offerId: string): Verdict | undefined {
  // eslint-disable-next-line no-control-regex -- Yandex forbids these characters, all but the tab
  const fits = /^[^\x00-\x08\x0a-\x1f\x7f]{1,255}$/.test(offerId);
  if (fits && offerId === offerId.trim() && offerId.isWellFormed()) return undefined;
  const message = "A Yandex Market offerId is 1 to 255 characters, with no space at either end";
  return rejected("invalid-offer-id", message);
}

/** Halving finds one item among 2,000 in eleven refusals. Far more in a row means that few items are good. */
const MAX_REFUSALS_IN_A_ROW = 24;
const BACKOFF_MS = 60_000;

const BEFORE_OFFER_ID = /(?:offerId|sku|Stock for)\s*[=:]?\s*(['"]?)/gi;
const INDEX = /(?:at index '?|(?:offers|skus|skuItems)\[)(\d+)/i;

/** The longest of these ids that the message gives as an offer's. Other values are quoted in it too. */
export function offerNamedIn(message: string, offerIds: readonly string[]): string | undefined {
  for (const { 0: lead, 1: quote, index } of message.matchAll(BEFORE_OFFER_ID)) {
    const rest = message.slice(index + lead.length);
    const endsAt = (id: string): boolean =>
      quote ? rest[id.length] === quote : /^(?:$|\s|[.,;](?:$|\s))/.test(rest.slice(id.length));
    const [longest] = offerIds
      .filter((id) => rest.startsWith(id) && endsAt(id))
      .sort((a, b) => b.length - a.length);
    if (longest !== undefined) return longest;
  }
  return undefined;
}

export const blamesItems = (error: unknown): error is Refusal =>
  error instanceof Refusal && (error.status === 400 || error.status === 404);

export class Refusals<W extends Write> extends Isolation {
  private refusalsInARow = 0;

  constructor(private readonly offerIdOf: (write: W) => string) {
    super();
  }

  override release(sent: readonly Write[]): void {
    this.refusalsInARow = 0;
    super.release(sent);
  }

  /** Verdicts by target. A write is rejected only if Yandex names its offer, or refuses it alone. */
  judge(sent: readonly W[], refusal: Refusal): Map<string, Verdict> {
    const named = this.named(sent, refusal);
    if (named.size > 0) this.isolate(sent.filter((write) => named.has(write)));
    else {
      this.refusalsInARow += 1;
      this.narrow(sent, refusal.faults);
    }
    const retryInMs = named.size === 0 && this.refusalsInARow > MAX_REFUSALS_IN_A_ROW ? BACKOFF_MS : 0;
    return byTarget(sent, (write) => {
      const fault = named.get(write);
      return fault ? rejected(clip(fault.code), clip(fault.message)) : deferred(refusal, retryInMs);
    });
  }

  private named(sent: readonly W[], { faults, code, message }: Refusal): Map<W, Problem> {
    if (sent.length === 1) return new Map(sent.map((write) => [write, faults[0] ?? { code, message }]));
    const byOffer = Map.groupBy(sent, this.offerIdOf);
    const offerIds = [...byOffer.keys()];
    return new Map(
      faults.flatMap((fault) => {
        const [write, ...others] = byOffer.get(offerNamedIn(fault.message, offerIds) ?? "") ?? [];
        return write && others.length === 0 ? [[write, fault] as const] : [];
      }),
    );
  }

  private narrow(sent: readonly W[], faults: readonly Problem[]): void {
    const offerIds = sent.map(this.offerIdOf);
    const pointedAt = faults.flatMap(({ message }) => {
      const index = Number(INDEX.exec(message)?.[1]);
      const offerId = offerNamedIn(message, offerIds);
      // Nothing says whether an index counts from 0 or 1, nor which of an offer's warehouses is meant.
      return sent.filter((_, at) => at === index || at === index - 1 || offerIds[at] === offerId);
    });
    for (const write of pointedAt) this.isolate([write]);
    if (pointedAt.length === 0) this.halve(sent);
  }
}
