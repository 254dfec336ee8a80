import { Agenda } from "./agenda";
import type { Call } from "./call";
import { ControlError } from "./control-error";
import { type Change, Logs } from "./logs";
import { OrderBook } from "./order-book";
import { SortedIndex } from "./sorted-index";
import type { Table } from "./store";
import { type Clock, iso } from "./time";

export interface Level {
  /** What a buyer can order. Never negative. */
  readonly quantity: number;
  /** Held for orders, and no part of `quantity`. */
  readonly reserved: number;
  readonly updatedMs: number;
}

export interface Offer {
  readonly key: number;
  readonly sku: string;
  readonly barcode: string;
  readonly levels: Record<number, Level>;
  priceMinor: number;
  archived: boolean;
  refuseStock?: string;
  refusePrice?: string;
  /** Held back while `priceMinor` stays on sale. */
  quarantinedPriceMinor?: number;
}

interface StockWrite {
  readonly sku: string;
  readonly locationId: number;
  readonly quantity: number;
  readonly includesReserved: boolean;
  readonly arrivalKey: number;
}

export interface PortalEdit {
  readonly priceMinor?: number;
  readonly archived?: boolean;
}

/** The part of an account that its offers need. */
interface Owner {
  readonly row: { readonly name: string; readonly applyDelayMs: number };
  readonly behaviour: { readonly delayedWrites: "overwrite" | "net" };
  readonly now: Clock;
  readonly nextKey: () => number;
  readonly agenda: Agenda;
  readonly logs: Logs;
  readonly orders: OrderBook;
  table<Row>(name: string): Table<Row>;
}

export function newOffer(
  key: number,
  sku: string,
  priceMinor: number,
  barcode = `2${String(key).padStart(12, "0")}`,
): Offer {
  return { key, sku, barcode, levels: {}, priceMinor, archived: false };
}

const byKeyIf = (holds: (offer: Offer) => boolean): SortedIndex<Offer> =>
  new SortedIndex((offer) => (holds(offer) ? [offer.key, 0] : undefined));

export const levelOf = (offer: Offer, locationId: number): Level =>
  offer.levels[locationId] ?? { quantity: 0, reserved: 0, updatedMs: 0 };

export const totalOf = (offer: Offer, field: "quantity" | "reserved"): number =>
  Object.values(offer.levels).reduce((sum, level) => sum + level[field], 0);

export class Offers {
  readonly bySku = new Map<string, Offer>();
  readonly byBarcode = new Map<string, Offer>();
  readonly active = byKeyIf((offer) => !offer.archived);
  readonly archived = byKeyIf((offer) => offer.archived);
  readonly quarantined = byKeyIf((offer) => offer.quarantinedPriceMinor !== undefined);
  private readonly table: Table<Offer>;
  private readonly scheduleStock: (write: StockWrite, delayMs: number) => void;

  constructor(private readonly account: Owner) {
    this.table = account.table("offers");
    for (const offer of this.table.rows.values()) this.index(offer);
    this.scheduleStock = account.agenda.define("stock", (write: StockWrite, atMs) =>
      this.applyStock(write, atMs),
    );
  }

  byKey(key: number): Offer | undefined {
    return this.table.rows.get(key);
  }

  require(sku: string): Offer {
    const offer = this.bySku.get(sku);
    if (!offer) throw new ControlError(404, `${this.account.row.name} has no offer ${sku}`);
    return offer;
  }

  save(offer: Offer, changes: Partial<Offer> = {}): void {
    this.table.put(offer.key, Object.assign(offer, changes));
    this.index(offer);
  }

  editInPortal(offer: Offer, { archived, priceMinor }: PortalEdit): void {
    if (archived !== undefined) this.save(offer, { archived });
    if (priceMinor !== undefined) this.setPrice(offer, priceMinor, "portal");
  }

  /** The units that a delayed write loses, by the account's switch, to the orders placed since it arrived. */
  soldMeanwhile(arrivalKey: number, sku: string, locationId: number): number {
    const { behaviour, orders } = this.account;
    return behaviour.delayedWrites === "net" ? orders.unitsSoldAfter(arrivalKey, sku, locationId) : 0;
  }

  /** Takes a write from the vendor's API, which shows after the account's delay. */
  acceptStock(call: Call, write: Omit<StockWrite, "arrivalKey">): void {
    if (!call.ignored)
      this.scheduleStock({ ...write, arrivalKey: call.arrivalKey }, this.account.row.applyDelayMs);
  }

  setQuantity(
    offer: Offer,
    locationId: number,
    to: number,
    cause: Change["cause"],
    atMs = this.account.now(),
  ): void {
    const { quantity: from, reserved } = levelOf(offer, locationId);
    const quantity = Math.max(0, to);
    offer.levels[locationId] = { quantity, reserved, updatedMs: atMs };
    this.save(offer);
    this.log(offer, atMs, { kind: "stock", location: String(locationId), from, to: quantity, cause });
  }

  reserve(offer: Offer, locationId: number, units: number): void {
    const level = levelOf(offer, locationId);
    offer.levels[locationId] = { ...level, reserved: level.reserved + units };
    this.save(offer);
  }

  /** Any price that goes on sale ends a quarantine. */
  setPrice(offer: Offer, priceMinor: number, cause: Change["cause"], atMs = this.account.now()): void {
    this.log(offer, atMs, { kind: "price", from: offer.priceMinor, to: priceMinor, cause });
    this.save(offer, { priceMinor, quarantinedPriceMinor: undefined });
  }

  private applyStock(write: StockWrite, atMs: number): void {
    const offer = this.require(write.sku);
    // Reserved units include those sold meanwhile, so the two deductions never add up.
    const withheld = write.includesReserved
      ? levelOf(offer, write.locationId).reserved
      : this.soldMeanwhile(write.arrivalKey, write.sku, write.locationId);
    this.setQuantity(offer, write.locationId, write.quantity - withheld, "api", atMs);
  }

  private index(offer: Offer): void {
    this.bySku.set(offer.sku, offer);
    this.byBarcode.set(offer.barcode, offer);
    for (const index of [this.active, this.archived, this.quarantined]) index.update(offer);
  }

  private log(offer: Offer, atMs: number, change: Omit<Change, "seq" | "at" | "account" | "sku">): void {
    const { logs, row, nextKey } = this.account;
    const call = logs.servedCall;
    logs.changes.add({ seq: nextKey(), at: iso(atMs), account: row.name, sku: offer.sku, ...change, call });
  }
}
