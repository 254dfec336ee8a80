// Counts one account's price moves, and asks the guards and the breaker about the live ones.

import type { ComingRecord } from "@shelfsync/breaker";
import type { PricedAccount, PricedListing, Sql } from "@shelfsync/catalog";
import { checkPrice, floorOf, type AccountPricing, type Hold } from "@shelfsync/domain";
import {
  priceValue,
  pricingOf,
  readPriceProspects,
  type PricedTarget,
  type PriceProspect,
} from "@shelfsync/ledger";
import { isEqual } from "es-toolkit";

import { Moves } from "./moves";
import type { AccountEffect } from "./schema";

type Findings = Pick<AccountEffect["prices"], "histogram" | "held" | "unread" | "underCost">;

interface Change {
  readonly was: PricedTarget;
  readonly next: PricedTarget;
  readonly listings: readonly PricedListing[];
}

const EXAMPLES = 3;
/** A move of exactly one of these goes in the range that is nearer to zero. */
const EDGES_PERCENT = [-50, -20, -10, -5, -2, 0, 2, 5, 10, 20, 50];

const figureOf = ({ mode, priceMinor }: PricedTarget): number | null =>
  mode === "unmanaged" || priceMinor === 0 ? null : priceMinor;

export class PriceMoves extends Moves {
  readonly #histogram = [null, ...EDGES_PERCENT].map((fromPercent, index) => ({
    fromPercent,
    toPercent: EDGES_PERCENT[index] ?? null,
    count: 0,
  }));
  readonly #held = new Map<string, Findings["held"][number]>();
  readonly #underCost: Findings["underCost"] = { count: 0, examples: [] };
  #unread = 0;

  hasEffect(): boolean {
    return this.moved + this.writes + this.#held.size > 0;
  }

  findings(): Findings {
    const held = [...this.#held.values()].sort((a, b) => b.count - a.count);
    return { histogram: this.#histogram, held, unread: this.#unread, underCost: this.#underCost };
  }

  /** `account` has the proposed settings. */
  async count(sql: Sql, account: PricedAccount, changes: readonly Change[]): Promise<void> {
    const atCost = { ...pricingOf(account), minMarginPercent: "0" };
    const guarded: Change[] = [];
    for (const change of changes) {
      const { was, next } = change;
      this.#addMove(change, atCost);
      this.breaker.gained.liveListings += Number(next.mode === "live") - Number(was.mode === "live");
      if (next.mode === "live" && reachesGuards(change)) guarded.push(change);
      // Outside live mode only the bounds are judged.
      if (next.mode === "dry-run" && next.hold)
        this.#addHold(next, next.hold, was.mode === "unmanaged" ? null : was.hold?.code);
    }
    const prospects = await readPriceProspects(
      sql,
      this.lane,
      guarded.map(({ next }) => next),
    );
    await this.breaker.add(
      sql,
      guarded.flatMap((change) => this.#guard(change, prospects.get(change.next.target))),
    );
  }

  #addMove({ was, next, listings }: Change, atCost: AccountPricing): void {
    const to = figureOf(next);
    // An amount in another currency cannot be compared.
    const from = was.currency === next.currency ? figureOf(was) : null;
    const isSame =
      to === null ? figureOf(was) === null : from === to && was.crossedOutMinor === next.crossedOutMinor;
    if (isSame) return;
    const percent = from === null ? 0 : (100 * ((to ?? 0) - from)) / from;
    this.add({ sku: next.sku, offerId: next.offerId, from, to }, Math.abs(percent));
    if (to === null) return;
    const range = this.#histogram.find(
      ({ toPercent }) => toPercent === null || (percent > 0 ? percent <= toPercent : percent < toPercent),
    );
    if (range && percent !== 0) range.count += 1;
    for (const listing of listings) {
      const costMinor = floorOf({ ...listing, minPriceMinor: null }, atCost);
      if (to >= costMinor) continue;
      this.#underCost.count += 1;
      if (this.#underCost.count <= EXAMPLES)
        this.#underCost.examples.push({ sku: listing.sku, priceMinor: to, costMinor });
      return;
    }
  }

  /** Gives the price if it goes on to the breaker. */
  #guard({ was, next }: Change, prospect: PriceProspect | undefined): ComingRecord[] {
    const heldNow = was.mode === "live" ? (prospect ? prospect.holdCode : was.hold?.code) : null;
    if (!prospect || (prospect.unread && !prospect.approved)) {
      if (next.hold) this.#addHold(next, next.hold, heldNow);
      else [this.writes, this.#unread] = [this.writes + 1, this.#unread + 1];
      return [];
    }
    const check = checkPrice({ ...prospect, wanted: next, maxStepPercent: next.maxStepPercent });
    if (check.kind === "hold") this.#addHold(next, check.hold, heldNow);
    if (check.kind === "promoted") {
      const message = `It waits for the end of the marketplace's promotion "${check.promotionName}"`;
      this.#addHold(next, { code: "marketplace-promotion", message }, heldNow);
    }
    if (check.kind !== "send") return [];
    this.writes += 1;
    const { target, offerId, sku, priceMinor, basisMinor } = next;
    return check.reprices
      ? [{ target, offerId, sku, value: priceMinor, detail: { basisMinor }, stage: "breaker" }]
      : [];
  }

  #addHold({ sku }: PricedTarget, { code, message }: Hold, heldNow: string | null | undefined): void {
    if (code === heldNow) return;
    const held = this.#held.get(code) ?? { code, count: 0, examples: [] };
    this.#held.set(code, held);
    held.count += 1;
    if (held.count <= EXAMPLES) held.examples.push({ sku, message });
  }
}

/** The fold makes a row dirty for any change of its detail. So a wider step lets a price go that is held now. */
const reachesGuards = ({ was, next }: Change): boolean =>
  was.mode !== next.mode || was.priceMinor !== next.priceMinor || !isEqual(priceValue(was), priceValue(next));
