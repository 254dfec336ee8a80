// What the checker knows of each marketplace, from docs/marketplaces.
import type { Account, Call, Marketplace } from "./evidence.ts";

interface Vendor {
  /** Matches the method and path of a call that changes an offer. */
  readonly write: RegExp;
  /** The same for a call that ships or cancels an order, and for one on a hand-over. */
  readonly orderWrite?: RegExp;
  readonly handOver?: RegExp;
  /** Whether it lists each part of an order under an id of its own. */
  readonly listsParts?: true;
  /** How long a write that had no answer may still land, at the speed of life. */
  readonly lateSeconds: { readonly stock: number; readonly price: number };
  readonly orders: "prompt" | "late" | "none";
  readonly sendsRetryHeader: boolean;
  /** The least time between two writes to one offer. */
  readonly itemLimit?: { readonly path: string; readonly seconds: number };
  readonly maxQuantity?: number;
  /** For a limit that Shelfsync promises and the marketplace does not enforce. */
  readonly callsPerSecond?: number;
}

export const VENDORS: Record<Marketplace, Vendor> = {
  ozon: {
    orderWrite: /^POST \/v\d\/posting\/fbs\/(ship|ship\/package|cancel)$/,
    handOver: /^POST \/v1\/carriage\/(create|approve)$/,
    listsParts: true,
    write: /^POST \/(v2\/products\/stocks|v1\/product\/import\/prices)$/,
    lateSeconds: { stock: 120, price: 120 },
    orders: "prompt",
    sendsRetryHeader: true,
    itemLimit: { path: "/v2/products/stocks", seconds: 30 },
  },
  wildberries: {
    orderWrite: /^PATCH .*\/(orders|cancel)$/,
    handOver: /^(POST \/api\/v3\/supplies|PATCH .*\/deliver)$/,
    listsParts: true,
    write: /^(PUT \/api\/v3\/stocks\/|POST \/api\/v2\/upload\/task)/,
    lateSeconds: { stock: 120, price: 300 },
    orders: "prompt",
    sendsRetryHeader: true,
  },
  "yandex-market": {
    orderWrite: /^PUT .*\/orders\/\d+\/(boxes|status)$/,
    handOver: /^POST .*\/confirm$/,
    write: /^POST .*\/(stocks\/update|offer-prices\/updates)$/,
    lateSeconds: { stock: 300, price: 300 },
    orders: "prompt",
    sendsRetryHeader: true,
  },
  bol: {
    orderWrite: /^(POST \/retailer\/shipments|PUT \/retailer\/orders\/cancellation)$/,
    write: /^PATCH /,
    lateSeconds: { stock: 120, price: 120 },
    orders: "prompt",
    sendsRetryHeader: true,
    maxQuantity: 999,
  },
  amazon: {
    orderWrite: /^POST .*\/(shipmentConfirmation|feeds)$/,
    write: /^(PATCH|PUT) /,
    lateSeconds: { stock: 60, price: 60 },
    orders: "late",
    sendsRetryHeader: false,
  },
  marktplaats: {
    write: /^PUT /,
    lateSeconds: { stock: 120, price: 120 },
    orders: "none",
    sendsRetryHeader: false,
    maxQuantity: 1,
    callsPerSecond: 5,
  },
};

export const isWrite = ({ marketplace }: Account, { method, path }: Call): boolean =>
  VENDORS[marketplace].write.test(`${method} ${path}`);

export const isOrderWrite = ({ marketplace }: Account, { method, path }: Call): boolean =>
  VENDORS[marketplace].orderWrite?.test(`${method} ${path}`) ?? false;

export const isHandOver = ({ marketplace }: Account, { method, path }: Call): boolean =>
  VENDORS[marketplace].handOver?.test(`${method} ${path}`) ?? false;

export const asShown = ({ marketplace }: Account, units: number): number =>
  Math.max(0, Math.min(units, VENDORS[marketplace].maxQuantity ?? Infinity));

export const asCharged = ({ rate }: Account, listPriceMinor: number): number | null =>
  rate === null ? null : Math.round(listPriceMinor * rate);
