// All that the checker knows of a run. Times are epoch milliseconds, on the one machine's clock.

export type Marketplace = "ozon" | "wildberries" | "yandex-market" | "bol" | "amazon" | "marktplaats";

export interface Account {
  readonly tenant: string;
  /** The same in the catalog and the sandbox. */
  readonly name: string;
  readonly marketplace: Marketplace;
  /** How many times faster than life its limits and delays run. */
  readonly speed: number;
  /** What one minor unit of a list price is worth here. Null if the seller has given no exchange rate. */
  readonly rate: number | null;
  readonly managesContent: boolean;
  /** No marketplace fault is aimed at it. */
  readonly bystander: boolean;
}

/**
 * - `traded`: buyers order it and goods come in.
 * - `renamed`: traded, while its SKU keeps changing. The checker gets it as `traded`, under its first SKU.
 * - `dispatched`: its orders are shipped and cancelled through Shelfsync. The checker gets it as `traded`.
 * - `mislaid`: its orders are cancelled for lack of stock, so none ships. The checker gets it as `traded`.
 * - `counted`: the seller sets its figure, and nobody buys.
 * - `dry-run`: counted, but its listings are not live.
 * - `refused`: counted, but Ozon refuses its stock.
 * - `edited`: someone changes its stock in the marketplaces' portals.
 */
export type Role =
  "traded" | "renamed" | "dispatched" | "mislaid" | "counted" | "dry-run" | "refused" | "edited";

export interface Product {
  readonly tenant: string;
  /** Unique among all sellers. */
  readonly sku: string;
  readonly role: Role;
  readonly floorMinor: number;
}

/** Something that the seller did. It took effect between the two times. */
export interface Entry<Value = number> {
  readonly sku: string;
  readonly value: Value;
  readonly begunMs: number;
  readonly doneMs: number;
}

export interface Control {
  readonly action: "stop" | "zeros-only";
  readonly accounts: readonly string[];
  readonly begunMs: number;
  /** It was surely in force from this time until `liftedMs`. */
  readonly setMs: number;
  readonly liftedMs: number;
}

interface Outage {
  readonly victim: string;
  readonly fromMs: number;
  readonly untilMs: number;
}

export interface RecordAddress {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
}

/** What a seller wants done with an order. */
export interface Wish {
  readonly account: string;
  /** Empty for a hand-over. */
  readonly orderId: string;
  readonly action: "ship" | "cancel" | "answer-cancellation" | "hand-over";
  /** Its `parcel` is its tracking number. */
  readonly part?: { readonly parcel: string; readonly units: number };
  readonly reason?: string;
}

/** A wish that was put to the API, with the answer. */
export interface Ask extends Wish {
  readonly tenant: string;
  readonly sku?: string;
  readonly status: "done" | "rejected";
  readonly code?: string;
  readonly requestId?: number;
  readonly begunMs: number;
  readonly doneMs: number;
}

/** As the API lists it. */
export interface StoredRequest extends Wish {
  readonly id: number;
  readonly state: "pending" | "done" | "refused";
  readonly code: string | null;
  readonly requestedMs: number;
  /** Infinity while it is pending. */
  readonly endedMs: number;
}

/** A sale from elsewhere. Its `account` is the seller's channel. */
export interface OwnSale extends Omit<Sale, "state"> {
  readonly tenant: string;
}

/** What the run itself did, oldest first. */
export interface Journal {
  readonly figures: Entry[];
  /** Units that came in, the opening stock of a traded product included. */
  readonly receipts: Entry[];
  /** True counts of traded products. The times are those of handing one in, seconds after it was made. */
  readonly stocktakes: Entry[];
  readonly prices: (Entry & { readonly isRevert?: true })[];
  readonly titles: Entry<string>[];
  readonly renames: Entry<string>[];
  readonly asks: Ask[];
  readonly ownSales: OwnSale[];
  readonly portalShipments: { readonly account: string; readonly orderId: string; readonly atMs: number }[];
  /** Counts of mislaid products, each with the orders whose cancellation had come in before it. */
  readonly recounts: { readonly sku: string; readonly after: readonly string[] }[];
  /** The API's replies. */
  readonly addresses: string[];
  /** From the start of the backup, and of the restore, until its counts were in. */
  readonly restores: { readonly backupMs: number; readonly fromMs: number; untilMs: number }[];
  readonly controls: Control[];
  readonly outages: Outage[];
  readonly undecodable: RecordAddress[];
  readonly throttles: { readonly account: string; readonly retryAfterMs: number }[];
  /** Reads of one seller's data with another's key. */
  readonly trespasses: { readonly path: string; readonly status: number }[];
  readonly secrets: string[];
}

export interface Call {
  readonly seq: number;
  readonly atMs: number;
  readonly account: string;
  readonly method: string;
  readonly path: string;
  /** Its query and body. */
  readonly text: string;
  readonly status: number | null;
  readonly fault?: string;
}

export interface Change {
  readonly atMs: number;
  readonly account: string;
  readonly sku: string;
  readonly kind: "stock" | "price";
  readonly from: number;
  readonly to: number;
  readonly cause: "api" | "portal" | "order" | "cancel";
  readonly call?: number;
}

/** The marketplace's record of a reading of an order, or of its decision on a write to one. */
export interface OrderAct {
  readonly atMs: number;
  readonly account: string;
  readonly orderId: string;
  /** `read`, or the write's name. */
  readonly step: string;
  readonly outcome?: "applied" | "refused" | "ignored";
  readonly shippedUnits?: number;
  readonly call: number;
}

export interface Offer {
  readonly account: string;
  readonly sku: string;
  readonly quantity: number;
  readonly priceMinor: number;
  readonly title?: string;
}

/** An order as the marketplace has it, or those of its units that share a fate. */
export interface Sale {
  readonly account: string;
  readonly orderId: string;
  readonly sku: string;
  /** On Ozon a part becomes an order of its own. */
  readonly splitFrom?: string;
  readonly units: number;
  readonly placedMs: number;
  readonly state: "new" | "packed" | "shipped" | "delivered" | "cancelled";
}

export interface LedgerRow {
  readonly kind: "stock" | "price" | "content";
  readonly account: string;
  readonly sku: string;
  readonly mode: string;
  readonly version: number;
  readonly changedVersion: number;
  readonly value: number;
  readonly dirty: boolean;
  readonly stage: string;
  /** When its backoff and the marketplace's limit on the item have passed. */
  readonly readyMs: number;
  readonly leaseId: string | null;
  readonly sentVersion: number | null;
  readonly sentValue: number | null;
  readonly sentMs: number | null;
  readonly status: string | null;
  readonly code: string | null;
  readonly confirmedVersion: number | null;
  readonly confirmedValue: number | null;
  readonly confirmedMs: number | null;
  readonly shownAtMost: number | null;
  readonly resendAfterMs: number | null;
  readonly observedMs: number | null;
}

export interface OrderLine {
  readonly account: string;
  readonly orderId: string;
  readonly sku: string;
  readonly ordered: number;
  readonly open: number;
  readonly shipped: number;
}

/** One version of a row. */
export type Committed<Row> = Row & {
  readonly transaction: number;
  readonly begunMs: number;
  readonly committedMs: number;
};

/** Every version of the rows that matter, oldest first. A restore begins a new era, whose past is the backup's. */
export interface Era {
  readonly fromMs: number;
  readonly untilMs: number;
  readonly ledger: Committed<LedgerRow>[];
  readonly levels: Committed<{ readonly sku: string; readonly onHand: number }>[];
  readonly reservations: Committed<{ readonly key: string; readonly sku: string; readonly units: number }>[];
  readonly orders: Committed<{
    readonly account: string;
    readonly orderId: string;
    readonly status: string;
  }>[];
  readonly lines: Committed<OrderLine>[];
  readonly polls: Committed<{ readonly account: string; readonly coveredMs: number }>[];
}

/** How things stand. */
export interface State {
  readonly offers: Offer[];
  readonly sales: Sale[];
  readonly requests: StoredRequest[];
  readonly ledger: LedgerRow[];
  readonly inventory: { readonly sku: string; readonly onHand: number; readonly reserved: number }[];
  readonly lines: OrderLine[];
  readonly setAside: RecordAddress[];
  /** What each table calls the product whose first SKU is `sku`. */
  readonly skusInUse: { readonly table: string; readonly sku: string; readonly stored: string }[];
}

/** Enough to tell whether the run has settle. */
export interface Outcome {
  readonly accounts: Account[];
  readonly products: Product[];
  readonly journal: Journal;
  readonly end: State;
}

export interface Evidence extends Outcome {
  readonly calls: Call[];
  readonly changes: Change[];
  readonly acts: OrderAct[];
  /** The ids of those requests. */
  readonly refusalsInInbox: number[];
  /** By account, the writes that came too soon after the last one to the same item. */
  readonly itemThrottles: Record<string, number>;
  readonly eras: Era[];
  /** The stack was borrowed, so a delay may be the fault of whatever else it was doing. */
  readonly untimed?: boolean;
  /** The gauge behind the alert on failing rows. */
  readonly failingTargets: number;
  /** The contents of tables, topics and logs. */
  readonly texts: { readonly source: string; readonly text: string }[];
}
