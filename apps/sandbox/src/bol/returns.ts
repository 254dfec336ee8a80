import { z } from "zod";

import { ok } from "../core/call";
import { ControlError } from "../core/control-error";
import { buyerOf, type Return } from "../core/order-book";
import type { Table } from "../core/store";
import { iso, MINUTE_MS } from "../core/time";
import type { Listings } from "./listings";
import { defineOrderWrite, type OrderJob } from "./order-writes";
import type { Processes } from "./processes";
import type { BolAccount } from "./settings";
import { flag, listReply, notFound, pageNumber, pageOf, parse, type Route } from "./wire";

const listQuery = z.object({
  page: pageNumber,
  handled: flag.default(false),
  "fulfilment-method": z.enum(["FBR", "FBB"]).default("FBR"),
});

const handlingRequest = z.object({
  handlingResult: z.enum([
    "RETURN_RECEIVED",
    "EXCHANGE_PRODUCT",
    "RETURN_DOES_NOT_MEET_CONDITIONS",
    "REPAIR_PRODUCT",
    "CUSTOMER_KEEPS_PRODUCT_PAID",
    "STILL_APPROVED",
  ]),
  quantityReturned: z.int().min(1).max(9999),
});
type HandleJob = OrderJob & z.infer<typeof handlingRequest> & { readonly rmaId: string };

const RULE = { name: "return", count: 20, perMs: MINUTE_MS };
const rmaIdOf = ({ key }: Return): string => `3${key}`;

interface Outcome {
  readonly result: string;
  /** ACCEPTED if absent. */
  readonly processingResult?: string;
  /** All units if absent. */
  readonly quantity?: number;
}

export class Returns {
  private readonly handlings: Table<Outcome & { atMs: number }>;

  constructor(
    private readonly account: BolAccount,
    private readonly listings: Listings,
  ) {
    this.handlings = account.table("return-handlings");
  }

  /** Handles every waiting return of the order, as the seller would in the portal. */
  handle(orderId: string, outcome: Outcome): void {
    const { orders, now } = this.account;
    const waiting = [...orders.returnsByKey.range()].filter(
      (item) => orders.part(item.partId)?.orderId === orderId && !this.handlings.rows.has(item.key),
    );
    if (waiting.length === 0) throw new ControlError(409, `no return of ${orderId} is waiting`);
    for (const item of waiting) this.handlings.put(item.key, { ...outcome, atMs: now() });
  }

  routes(processes: Processes): Route[] {
    const { account } = this;
    const { orders } = account;
    const byRma = (rmaId: string): Return | undefined =>
      [...orders.returnsByKey.range()].find((item) => rmaIdOf(item) === rmaId);
    // A second handling replaces the first.
    const handle = defineOrderWrite(account, processes, "HANDLE_RETURN_ITEM", (job: HandleJob, atMs) => {
      const { rmaId, handlingResult: result, quantityReturned: quantity } = job;
      const item = byRma(rmaId);
      if (!item) return `Return item ${rmaId} was not found.`;
      if (quantity > item.quantity) return `Return item ${rmaId} expects only ${item.quantity}.`;
      return () => {
        this.handlings.put(item.key, { result, quantity, atMs });
        return {};
      };
    });
    return [
      this.listRoute(),
      {
        route: "GET /retailer/returns/*",
        rule: RULE,
        run: (_call, id) => {
          const item = [...orders.returnsByKey.range()].find(({ key }) => String(key) === id);
          if (!item) throw notFound(`Return ${id}`);
          account.logOrderAct({ order: orders.part(item.partId)?.orderId ?? "", step: "read" });
          const { fulfilment } = this.listings.of(account.offers.require(item.sku));
          const customerDetails = { salutation: "UNKNOWN", surname: buyerOf(item.key).name };
          return ok(this.shape(item, fulfilment, { title: item.sku, customerDetails }));
        },
      },
      {
        route: "PUT /retailer/returns/*",
        rule: RULE,
        run(call, rmaId) {
          const item = byRma(rmaId);
          const orderId = item && orders.part(item.partId)?.orderId;
          const job = { ...parse(handlingRequest, call.body), rmaId, orderId, step: `return/${rmaId}` };
          return handle(call, job, rmaId, item?.sku);
        },
      },
    ];
  }

  private listRoute(): Route {
    const { account } = this;
    return {
      route: "GET /retailer/returns",
      rule: { name: "returns", count: 20, perMs: MINUTE_MS },
      run: (call) => {
        const { page, handled, "fulfilment-method": method } = parse(listQuery, call.query);
        const returns = [...account.orders.returnsByTime.range({ descending: handled })].filter(
          ({ key, sku }) =>
            this.handlings.rows.has(key) === handled &&
            this.listings.of(account.offers.require(sku)).fulfilment === method,
        );
        const shown = call.surviving(pageOf(account, returns, page));
        const shapes = shown.map((item) => this.shape(item, method));
        return listReply(account, "returns", shapes);
      },
    };
  }

  private shape(returned: Return, fulfilmentMethod: string, details = {}): object {
    const { key, partId, sku, quantity, atMs } = returned;
    const part = this.account.orders.part(partId);
    const handling = this.handlings.rows.get(key);
    const result = handling && {
      quantity: Math.min(quantity, handling.quantity ?? quantity),
      processingResult: handling.processingResult ?? "ACCEPTED",
      handlingResult: handling.result,
      processingDateTime: iso(handling.atMs),
    };
    const item = {
      ...details,
      rmaId: rmaIdOf(returned),
      orderId: part?.orderId,
      ean: this.account.offers.require(sku).barcode,
      expectedQuantity: quantity,
      returnReason: { mainReason: "Anders", customerComments: buyerOf(part?.orderKey ?? 0).comment },
      handled: result !== undefined,
      processingResults: result ? [result] : [],
    };
    return { returnId: String(key), registrationDateTime: iso(atMs), fulfilmentMethod, returnItems: [item] };
  }
}
