// Trades one scenario under one policy, on a simulated clock.

import type { Sale } from "../allocation/scarcity";
import { availableItems } from "../stock";
import { rememberSale, SimulatedOffer } from "./offer";
import type { StockPolicy } from "./policies";
import type {
  Cancellation,
  Elsewhere,
  Scenario,
  ScenarioEvent,
  ShelfUnits,
  SimulatedOrder,
  SimulatedOutcome,
} from "./scenario";
import { Shelf } from "./shelf";

/** The policy starts this many delays early, so that its first shares are in place. Those writes are not counted. */
const WARM_UP_DELAYS = 4;

/** An order's items, as they stand after its cancellations. */
interface Purchase {
  sold: number;
  oversold: number;
  refused: number;
  taken: readonly ShelfUnits[];
}

export function simulate(scenario: Scenario, policy: StockPolicy): SimulatedOutcome {
  const steps = simulateInSteps(scenario, policy);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Pauses after each decision, so that its caller can let other work run. */
export function* simulateInSteps(scenario: Scenario, policy: StockPolicy): Generator<void, SimulatedOutcome> {
  const { startMs, endMs, events, targets } = scenario;
  const market = new Market(scenario);
  let wakeAtMs = startMs - WARM_UP_DELAYS * targets.reduce((most, { delayMs }) => Math.max(most, delayMs), 1);
  for (const event of [...events, undefined]) {
    while (wakeAtMs <= (event?.atMs ?? endMs)) {
      market.advance(wakeAtMs);
      wakeAtMs = market.decide(policy, wakeAtMs);
      yield;
    }
    market.advance(event?.atMs ?? endMs);
    if (event && market.apply(event)) wakeAtMs = market.decide(policy, event.atMs);
    yield;
  }
  return market.outcome();
}

class Market {
  readonly #startMs: number;
  readonly #shelf = new Shelf();
  readonly #offers: readonly SimulatedOffer[];
  readonly #salesElsewhere = new Map<string, Sale[]>();
  readonly #purchases = new Map<SimulatedOrder, Purchase>();
  readonly #totals = { sold: 0, oversold: 0, oversoldOrders: 0, refused: 0, writes: 0 };

  constructor(scenario: Scenario) {
    this.#startMs = scenario.startMs;
    for (const units of scenario.opening) this.#shelf.add(units);
    this.#offers = scenario.targets.map(
      (target) => new SimulatedOffer(target, this.#shelf.stocked(target.parts), scenario),
    );
    for (const order of scenario.earlierOrders ?? []) this.#remember(order, order.items);
  }

  advance(nowMs: number): void {
    for (const offer of this.#offers) offer.advance(nowMs);
  }

  /** Gives when the policy wants to decide again. */
  decide(policy: StockPolicy, nowMs: number): number {
    const { writes, againAtMs = Infinity } = policy(nowMs, this.#offers, this.#salesElsewhere);
    for (const [index, offer] of this.#offers.entries()) {
      offer.sold = offer.cancelled = 0;
      const quantity = writes[index];
      if (quantity === undefined) continue;
      offer.write(quantity, nowMs);
      if (nowMs >= this.#startMs) this.#totals.writes += 1;
    }
    return againAtMs;
  }

  /** Gives whether the stock has moved. */
  apply(event: ScenarioEvent): boolean {
    if (event.kind === "movement") this.#shelf.add(event);
    else if ((event.kind === "order" ? this.#order(event) : this.#cancel(event)) === 0) return false;
    for (const offer of this.#offers) offer.recount();
    return true;
  }

  outcome(): SimulatedOutcome {
    return {
      ...this.#totals,
      outOfStockMs: this.#offers.reduce((sum, offer) => sum + offer.outOfStockMs, 0),
    };
  }

  #order(order: SimulatedOrder): number {
    const { offer, source } = this.#wayOf(order);
    const items = offer?.sell(order.items) ?? order.items;
    const sold = Math.min(items, availableItems(this.#shelf.stocked(source.parts), source.warehouses));
    const [oversold, refused] = [items - sold, order.items - items];
    this.#purchases.set(order, { sold, oversold, refused, taken: this.#shelf.take(source, items) });
    this.#totals.sold += sold;
    this.#totals.oversold += oversold;
    this.#totals.oversoldOrders += Math.sign(oversold);
    this.#totals.refused += refused;
    if (items > 0) this.#remember(order, items);
    return items;
  }

  /** The buyer first gives up what it did not get, and then what could not be delivered. */
  #cancel({ order, items }: Cancellation): number {
    const purchase = this.#purchases.get(order);
    if (!purchase) return 0;
    let rest = items;
    const giveUp = (part: "refused" | "oversold" | "sold"): number => {
      const given = Math.min(rest, purchase[part]);
      purchase[part] -= given;
      rest -= given;
      return given;
    };
    const [refused, oversold, sold] = [giveUp("refused"), giveUp("oversold"), giveUp("sold")];
    this.#totals.refused -= refused;
    this.#totals.sold -= sold;
    const { offer, source } = this.#wayOf(order);
    purchase.taken = this.#shelf.putBack(purchase.taken, source.parts, oversold + sold);
    if (offer) offer.cancelled += oversold + sold;
    return oversold + sold;
  }

  #remember(order: SimulatedOrder, units: number): void {
    const { offer, source } = this.#wayOf(order);
    const sales = offer?.sales ?? this.#salesElsewhere.get(source.sku) ?? [];
    if (!offer) this.#salesElsewhere.set(source.sku, sales);
    rememberSale(sales, { atMs: order.atMs, units });
  }

  #wayOf({ through }: SimulatedOrder): { offer?: SimulatedOffer; source: Elsewhere } {
    if (typeof through !== "number") return { source: through };
    const offer = this.#offers[through];
    if (!offer) throw new Error(`An order names target ${through}, and there is none`);
    return { offer, source: offer.target };
  }
}
