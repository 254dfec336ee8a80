import type { Limit } from "@shelfsync/ports";

// The figures come from integrators' copies of bol's list.
// bol counts in windows, per seller and path rule. Calls on an offer get the whole limit, which the budget keeps a
// little under. The others leave a tenth.
const perSecond = (name: string, requests: number): Limit => ({ name, requests, perMs: 1000, burst: 1 });
const perMinute = (name: string, requests: number): Limit => ({ name, requests, perMs: 60_000, burst: 1 });

export const LIMITS = {
  /** Every call on a single offer, reads included. */
  offer: perSecond("offer", 50),
  /**
   * Ours: it paces writes of ten offers. A lane takes a write's limit before it picks rows, and a slot of `offer`
   * taken that early would be used late, in a window that is full without it.
   */
  offerBatch: perSecond("offer-batch", 5),
  offerList: perSecond("offer-list", 22),
  orderList: perMinute("order-list", 23),
  order: perSecond("order", 22),
  processStatus: perSecond("process-status", 90),
  returns: perMinute("returns", 18),
  /** Reading or handling one return. */
  oneReturn: perMinute("one-return", 18),
  ship: perSecond("ship", 22),
  shipmentList: perMinute("shipment-list", 23),
  subscriptions: perSecond("subscriptions", 9),
  signatureKeys: { name: "signature-keys", requests: 9, perMs: 3_600_000, burst: 1 },
  // We know no figure for the rest, so these are cautious guesses.
  token: { ...perMinute("token", 6), burst: 3 },
  retailer: perSecond("retailer", 1),
  cancel: perSecond("cancel", 8),
  content: perSecond("content", 8),
  uploadReport: perSecond("upload-report", 8),
  catalog: perSecond("catalog", 8),
} satisfies Record<string, Limit>;
