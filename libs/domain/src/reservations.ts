import { isKnown, type Part, type StockLevel } from "./stock";

/** Who keeps a warehouse's count, and whether an ERP's figures are already net of orders (G5). */
export type CountKeeper = "shelfsync" | "erp-gross" | "erp-net";

/** One order line's claim on one SKU in one warehouse, in units of that SKU. */
export interface Reservation extends Part {
  readonly warehouse: string;
  /** Kept off sale: sold, and still included in `on_hand`. */
  readonly quantity: number;
  readonly openQuantity: number;
  readonly shippedQuantity: number;
  /** Kept off sale besides: cancelled for lack of stock, and not counted since. */
  readonly missingQuantity: number;
}

export interface CountedLevel extends StockLevel {
  readonly sku: string;
  readonly countedAt: Date | null;
}

/** An order's units left at some moment between the two times. */
export interface Departure {
  readonly orderId: string;
  readonly earliestAt: Date;
  readonly latestAt: Date;
}

export interface Shipment extends Departure {
  readonly sku: string;
  readonly warehouse: string;
  readonly quantity: number;
}

/** A working copy of the stock that a batch of orders draws on, so that each sees what those before it took. */
export class Shelves {
  /** For the catalog, in the same transaction as the reservations. It takes off those that follow the count. */
  readonly shipments: Shipment[] = [];
  readonly #levels: ReadonlyMap<string, CountedLevel>;
  readonly #taken = new Map<string, number>();
  readonly #keepers: ReadonlyMap<string, CountKeeper>;

  constructor(levels: readonly CountedLevel[], keepers: ReadonlyMap<string, CountKeeper>) {
    this.#levels = new Map(levels.map((level) => [slot(level), level]));
    this.#keepers = keepers;
  }

  /** Takes from the warehouses in their order. What none of them has is owed by the first. */
  reserve(
    parts: readonly Part[],
    items: number,
    warehouses: readonly string[],
  ): { reservations: Reservation[]; oversoldItems: number } {
    let oversoldItems = 0;
    const reservations = parts.flatMap((part) => {
      const free = warehouses.map((warehouse) => this.#free({ sku: part.sku, warehouse }));
      const freeItems = Math.max(
        0,
        Math.floor(free.reduce((sum, units) => sum + units, 0) / part.unitsPerItem),
      );
      // With no figure, nobody knows that anything is lacking.
      if (warehouses.some((warehouse) => isKnown(this.#levels.get(slot({ sku: part.sku, warehouse })))))
        oversoldItems = Math.max(oversoldItems, items - freeItems);
      const { shares, rest } = spread(items * part.unitsPerItem, free);
      return warehouses.flatMap((warehouse, index) => {
        const quantity = (shares[index] ?? 0) + (index === 0 ? rest : 0);
        if (quantity === 0) return [];
        this.#take({ sku: part.sku, warehouse }, quantity);
        return [
          { ...part, warehouse, quantity, openQuantity: quantity, shippedQuantity: 0, missingQuantity: 0 },
        ];
      });
    });
    return { reservations, oversoldItems };
  }

  /** If the seller could not find them, the count is wrong, and what would go back on sale waits for the next. */
  cancel(reservations: readonly Reservation[], items: number, areMissing = false): Reservation[] {
    // Last first, so that the preferred warehouse keeps what is left of the order.
    return moveOpenUnits(reservations.toReversed(), items, (reservation, units) => {
      const freed = Math.min(units, reservation.quantity);
      this.#take(reservation, -freed);
      const missing = areMissing ? Math.max(0, Math.min(freed, this.#free(reservation))) : 0;
      this.#take(reservation, missing);
      return {
        ...reservation,
        quantity: reservation.quantity - freed,
        missingQuantity: reservation.missingQuantity + missing,
      };
    }).toReversed();
  }

  /** Reserves again what was taken for cancelled and then turned out to have shipped. */
  reopen(reservations: readonly Reservation[], items: number): Reservation[] {
    return reservations.map((reservation, index) => {
      if (reservations.findIndex(({ sku }) => sku === reservation.sku) !== index) return reservation;
      const units = items * reservation.unitsPerItem;
      const found = Math.min(units, reservation.missingQuantity);
      this.#take(reservation, units - found);
      return {
        ...reservation,
        missingQuantity: reservation.missingQuantity - found,
        quantity: reservation.quantity + units,
        openQuantity: reservation.openQuantity + units,
      };
    });
  }

  ship(reservations: readonly Reservation[], items: number, departure: Departure): Reservation[] {
    return moveOpenUnits(reservations, items, (reservation, units) => {
      const shipped = { ...reservation, shippedQuantity: reservation.shippedQuantity + units };
      // An ERP's figure still includes these units; they stay reserved until a later one does not.
      if (this.#keepers.get(reservation.warehouse) !== "shelfsync") return shipped;
      const countedAt = this.#levels.get(slot(reservation))?.countedAt;
      // A later count lacks these units already, so ending their reservation frees as many.
      if (countedAt && countedAt > departure.latestAt) this.#take(reservation, -units);
      this.shipments.push({
        ...departure,
        sku: reservation.sku,
        warehouse: reservation.warehouse,
        quantity: units,
      });
      return { ...shipped, quantity: Math.max(0, reservation.quantity - units) };
    });
  }

  #free(place: Place): number {
    const level = this.#levels.get(slot(place));
    return (level ? level.onHand - level.reserved : 0) - (this.#taken.get(slot(place)) ?? 0);
  }

  #take(place: Place, units: number): void {
    this.#taken.set(slot(place), (this.#taken.get(slot(place)) ?? 0) + units);
  }
}

interface Place {
  readonly sku: string;
  readonly warehouse: string;
}

const slot = ({ sku, warehouse }: Place): string => `${warehouse}\0${sku}`;

function spread(units: number, capacities: readonly number[]): { shares: number[]; rest: number } {
  let rest = units;
  const shares = capacities.map((capacity) => {
    const share = Math.max(0, Math.min(rest, capacity));
    rest -= share;
    return share;
  });
  return { shares, rest };
}

/** Takes `items` of every part out of the open units, earliest reservation first. */
function moveOpenUnits(
  reservations: readonly Reservation[],
  items: number,
  move: (reservation: Reservation, units: number) => Reservation,
): Reservation[] {
  const movedBySku = new Map<string, number>();
  return reservations.map((reservation) => {
    const moved = movedBySku.get(reservation.sku) ?? 0;
    const units = Math.min(reservation.openQuantity, items * reservation.unitsPerItem - moved);
    if (units <= 0) return reservation;
    movedBySku.set(reservation.sku, moved + units);
    return move({ ...reservation, openQuantity: reservation.openQuantity - units }, units);
  });
}
