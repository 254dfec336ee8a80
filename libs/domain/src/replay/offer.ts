import { SALES_MEMORY_MS, SALES_REMEMBERED, type Sale } from "../allocation/scarcity";
import { applyStockRules, availableItems, type StockedPart } from "../stock";
import type { Scenario, SimulatedTarget } from "./scenario";

/** Adds a sale to those that a split can see. */
export function rememberSale(sales: Sale[], sale: Sale): void {
  if (sales.push(sale) > SALES_REMEMBERED) sales.shift();
}

export const recentSales = (sales: readonly Sale[], nowMs: number): Sale[] =>
  sales.filter(({ atMs }) => atMs > nowMs - SALES_MEMORY_MS);

/** One target on a marketplace that lowers its own number with each sale, and acts on each write after a delay. */
export class SimulatedOffer {
  readonly target: SimulatedTarget;
  readonly parts: readonly StockedPart[];
  readonly sales: Sale[] = [];
  /** Items in its warehouses, and what its rules make of them. */
  available = 0;
  mirrored = 0;
  /** Items ordered and cancelled since the policy last decided. */
  sold = 0;
  cancelled = 0;
  written: number;
  wroteAtMs = -Infinity;
  outOfStockMs = 0;

  readonly #scenario: Scenario;
  readonly #pending: { quantity: number; landsAtMs: number; soldBefore: number }[] = [];
  #shown: number;
  #soldEver = 0;
  #clockMs: number;

  constructor(target: SimulatedTarget, parts: readonly StockedPart[], scenario: Scenario) {
    this.target = target;
    this.parts = parts;
    this.#scenario = scenario;
    this.#clockMs = scenario.startMs;
    this.recount();
    this.written = this.#shown = this.mirrored;
  }

  recount(): void {
    const { warehouses, rules, paused } = this.target;
    this.available = availableItems(this.parts, warehouses);
    this.mirrored = paused ? 0 : applyStockRules(this.available, rules);
  }

  write(quantity: number, nowMs: number): void {
    this.#pending.push({ quantity, landsAtMs: nowMs + this.target.delayMs, soldBefore: this.#soldEver });
    this.written = quantity;
    this.wroteAtMs = nowMs;
  }

  /** Lands the writes that are due. It must come before any change to the stock or the offer. */
  advance(nowMs: number): void {
    for (let next = this.#pending[0]; next && next.landsAtMs <= nowMs; next = this.#pending[0]) {
      this.#pending.shift();
      this.#passTime(next.landsAtMs);
      const soldSince = this.#scenario.lateWrites === "nets" ? this.#soldEver - next.soldBefore : 0;
      this.#shown = Math.max(0, next.quantity - soldSince);
    }
    this.#passTime(nowMs);
  }

  /** Gives how many of the items the buyer gets. */
  sell(items: number): number {
    const taken = Math.min(items, this.#shown);
    this.#shown -= taken;
    this.#soldEver += taken;
    this.sold += taken;
    return taken;
  }

  #passTime(toMs: number): void {
    if (toMs <= this.#clockMs) return;
    if (this.#shown === 0 && this.available > 0) this.outOfStockMs += toMs - this.#clockMs;
    this.#clockMs = toMs;
  }
}
