// What a simulation is given: one group of SKUs that share parts, their offers, and what happened to them.

import type { Part, StockRules } from "../stock";

export interface SimulatedTarget {
  readonly account: string;
  readonly sku: string;
  readonly parts: readonly Part[];
  /** The preferred one first. */
  readonly warehouses: readonly string[];
  readonly rules: StockRules;
  readonly paused?: boolean;
  /** How long its marketplace takes to act on a write. */
  readonly delayMs: number;
  /** Its marketplace reports no orders, so it gets no share. */
  readonly alwaysMirrors?: boolean;
}

/** Units of one part in one warehouse. */
export interface ShelfUnits {
  readonly sku: string;
  readonly warehouse: string;
  readonly units: number;
}

/** A count, a delivery or a return, as the difference that it made. So it keeps the units that a refused sale has left. */
export interface Movement extends ShelfUnits {
  readonly kind: "movement";
  readonly atMs: number;
}

/** What an order that meets no offer of ours draws on, as in the seller's own shop. Nothing refuses it. */
export type Elsewhere = Pick<SimulatedTarget, "sku" | "parts" | "warehouses">;

export interface SimulatedOrder {
  readonly kind: "order";
  readonly atMs: number;
  /** A target's index. */
  readonly through: number | Elsewhere;
  readonly items: number;
}

export interface Cancellation {
  readonly kind: "cancellation";
  readonly atMs: number;
  /** The very object that is among the events. */
  readonly order: SimulatedOrder;
  readonly items: number;
}

export type ScenarioEvent = Movement | SimulatedOrder | Cancellation;

export interface Scenario {
  readonly startMs: number;
  readonly endMs: number;
  /** On hand less reserved, at the start. */
  readonly opening: readonly ShelfUnits[];
  readonly targets: readonly SimulatedTarget[];
  /** In time order, from the start to the end. */
  readonly events: readonly ScenarioEvent[];
  /** From before the start, in time order. They only tell a split how fast the goods sell. */
  readonly earlierOrders?: readonly SimulatedOrder[];
  /** When a write lands, a marketplace that `nets` takes off what it has sold since the write was sent. */
  readonly lateWrites: "nets" | "overwrites";
}

export interface SimulatedOutcome {
  /** Taken with the stock for them, and not cancelled. */
  sold: number;
  /** Taken without the stock, even if cancelled later, and the orders in which that happened. */
  oversold: number;
  oversoldOrders: number;
  /** Wanted to the end, but not on offer. A buyer takes what there is. */
  refused: number;
  /** Summed over the offers that showed zero while their warehouses had an item. */
  outOfStockMs: number;
  writes: number;
}
