import type { Account, Era, Journal, Product, RecordAddress } from "../checker/evidence.ts";
import { type Cast, type Seller, isSold, sellersOf } from "../plan/cast.ts";
import type { Offsets } from "../rig/kafka.ts";
import type { Rig } from "../rig/rig.ts";
import { KeyedQueue } from "../rig/waiting.ts";
import type { Erp } from "./erp.ts";

interface Order {
  readonly tenant: string;
  readonly account: string;
  readonly id: string;
  readonly sku: string;
  readonly units: number;
  ended?: "ship" | "cancel";
}

/** One seed's run, and what it has done so far. */
export class Round {
  readonly rig: Rig;
  readonly cast: Cast;
  readonly sellers: Seller[];
  readonly tenants: string[];
  readonly accounts: Account[];
  readonly products: Product[];
  /** Where the topics ended when it began. */
  readonly offsets: Offsets;
  readonly journal: Journal = {
    figures: [],
    receipts: [],
    stocktakes: [],
    prices: [],
    titles: [],
    renames: [],
    asks: [],
    ownSales: [],
    portalShipments: [],
    recounts: [],
    addresses: [],
    restores: [],
    controls: [],
    outages: [],
    undecodable: [],
    throttles: [],
    trespasses: [],
    secrets: [],
  };
  /** Those that the buyers placed and the seller ships in the portal. */
  readonly orders: Order[] = [];
  /** Faults that really struck, each as its kind and victim. */
  readonly injected: string[] = [];
  /** The names of the faults that wait for writes to orders, by their ids in the sandbox. */
  readonly ambushes = new Map<number, string>();
  /** A seller does one thing at a time, and a process suffers one fault at a time. */
  readonly queue = new KeyedQueue();
  /** What a restore has wiped from the database. */
  readonly beforeRestore: { eras: Era[]; setAside: RecordAddress[] } = { eras: [], setAside: [] };
  /** How long each frozen replica kept its partitions. */
  readonly takeoversMs: number[] = [];
  /** The simulators' switches for new accounts, where they are not the defaults. */
  behaviours: Partial<Record<Account["marketplace"], object>> = {};
  bystanderKey = "";
  erp: Erp | undefined;

  constructor(rig: Rig, cast: Cast, offsets: Offsets) {
    this.rig = rig;
    this.cast = cast;
    this.offsets = offsets;
    this.sellers = sellersOf(cast);
    this.tenants = this.sellers.map(({ tenant }) => tenant);
    this.accounts = this.sellers.flatMap(({ accounts }) => accounts);
    this.products = this.sellers
      .flatMap(({ products }) => products)
      .map((product) => (isSold(product) ? { ...product, role: "traded" } : product));
  }

  /** Notes the time for which a process was disturbed. */
  async outage<T>(victim: string, work: () => Promise<T>): Promise<T> {
    const fromMs = Date.now();
    const result = await work();
    this.journal.outages.push({ victim, fromMs, untilMs: Date.now() });
    return result;
  }
}
