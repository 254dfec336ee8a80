import { z } from "zod";

import { ControlError } from "../core/control-error";
import { buyerOf, type Return } from "../core/order-book";
import type { Table } from "../core/store";
import { iso, MINUTE_MS } from "../core/time";
import type { Listings } from "./listings";
import type { BolAccount } from "./settings";
import { flag, listReply, pageNumber, pageOf, parse, type Route } from "./wire";

const listQuery = z.object({
  page: pageNumber,
  handled: flag.default(false),
  "fulfilment-method": z.enum(["FBR", "FBB"]).default("FBR"),
});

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

  route(): Route {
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

  private shape({ key, partId, sku, quantity, atMs }: Return, fulfilmentMethod: string): object {
    const part = this.account.orders.part(partId);
    const handling = this.handlings.rows.get(key);
    const result = handling && {
      quantity: Math.min(quantity, handling.quantity ?? quantity),
      processingResult: handling.processingResult ?? "ACCEPTED",
      handlingResult: handling.result,
      processingDateTime: iso(handling.atMs),
    };
    const item = {
      rmaId: `3${key}`,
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
