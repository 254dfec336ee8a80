import { z } from "zod";

import { Agenda } from "./agenda";
import { ControlError } from "./control-error";
import { Limits } from "./limits";
import { Logs, type OrderAct } from "./logs";
import { Offers } from "./offers";
import { OrderBook } from "./order-book";
import type { Store, Table } from "./store";
import { iso, type Clock } from "./time";

/** Where a vendor does not say what happens, a switch chooses. Each simulator adds its own to these. */
export const commonSwitches = z.strictObject({
  /** A cancellation before shipping puts the units back on sale. */
  cancelRestocks: z.boolean().default(true),
  /** With `net`, a delayed write is lowered by the units sold while it waited. */
  delayedWrites: z.enum(["overwrite", "net"]).default("overwrite"),
  /** Order pages hold half of what was asked for, though more follow. */
  shortPages: z.boolean().default(false),
  /** A new order lowers stock at once, but is listed only after this long. */
  orderDelayMs: z.int().nonnegative().default(0),
  /** The names of the locations whose orders the seller delivers, where the vendor also has its own delivery. */
  sellerDeliversFrom: z.array(z.string()).default([]),
});
export type CommonSwitches = z.infer<typeof commonSwitches>;

export interface Credentials {
  readonly values: Record<string, string>;
  /** Never, if left out. */
  readonly expiresMs?: number;
}

interface Location {
  readonly id: number;
  readonly name: string;
}

export interface AccountRow<Switches = CommonSwitches> {
  readonly marketplace: string;
  readonly name: string;
  readonly sellerId: string;
  readonly locations: readonly Location[];
  speed: number;
  applyDelayMs: number;
  behaviour: Switches;
  credentials: Credentials;
  revoked: boolean;
}

export interface Surroundings {
  readonly store: Store;
  readonly now: Clock;
  /** Rises for ever, across accounts and restarts. */
  readonly nextKey: () => number;
  /** For limits that cover every seller of one application. They run at the speed of life. */
  readonly applicationLimits: Limits;
}

export class Account<Switches extends CommonSwitches = CommonSwitches> {
  readonly now: Clock;
  readonly nextKey: () => number;
  readonly logs = new Logs();
  readonly limits: Limits;
  readonly applicationLimits: Limits;
  readonly agenda: Agenda;
  readonly orders: OrderBook;
  readonly offers: Offers;
  private readonly store: Store;

  constructor(
    readonly row: AccountRow<Switches>,
    surroundings: Surroundings,
  ) {
    this.store = surroundings.store;
    this.now = surroundings.now;
    this.nextKey = surroundings.nextKey;
    this.limits = new Limits(this.now, () => row.speed);
    this.applicationLimits = surroundings.applicationLimits;
    this.agenda = new Agenda(this.table("agenda"), this.now, this.nextKey, this.logs);
    this.orders = new OrderBook(this.table("parts"), this.table("returns"));
    this.offers = new Offers(this);
  }

  get behaviour(): Switches {
    return this.row.behaviour;
  }

  table<Row>(name: string): Table<Row> {
    return this.store.table(`${this.row.name}/${name}`);
  }

  /** The real time that a vendor's duration takes. */
  scaled(vendorMs: number): number {
    return vendorMs / this.row.speed;
  }

  get hasExpired(): boolean {
    return this.now() >= (this.row.credentials.expiresMs ?? Infinity);
  }

  locationById(id: number): Location | undefined {
    return this.row.locations.find((location) => location.id === id);
  }

  location(nameOrId: string | number | undefined): Location {
    const { locations, name } = this.row;
    const found =
      nameOrId === undefined
        ? locations[0]
        : (locations.find((location) => location.name === nameOrId) ?? this.locationById(Number(nameOrId)));
    if (!found) throw new ControlError(404, `${name} has no location ${String(nameOrId)}`);
    return found;
  }

  sellerDelivers(locationId: number): boolean {
    return this.behaviour.sellerDeliversFrom.includes(this.locationById(locationId)?.name ?? "");
  }

  /** Call it wherever the API reads one order for the seller, and wherever it is asked to change one. */
  logOrderAct(act: Pick<OrderAct, "order" | "step" | "outcome" | "shippedUnits">): void {
    const { logs, row, nextKey, now } = this;
    logs.orderActs.add({ ...act, seq: nextKey(), at: iso(now()), account: row.name, call: logs.servedCall });
  }

  orderPageSize(limit: number): number {
    return this.behaviour.shortPages ? Math.ceil(limit / 2) : limit;
  }
}
