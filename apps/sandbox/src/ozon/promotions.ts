// A product's price and its promotion price are one value, so it takes part for as long as its price is low enough.
import { z } from "zod";

import { decimal } from "../core/call";
import type { Offer } from "../core/offers";
import { takePage } from "../core/sorted-index";
import type { Table } from "../core/store";
import { DAY_MS, iso } from "../core/time";
import type { OzonAccount, Promotion } from "./settings";
import {
  CURRENCY,
  cursor,
  cursorAfter,
  int64,
  limitUpTo,
  type Operations,
  parseBody,
  wireIdOf,
} from "./wire";

const productsRequest = z.object({ action_id: int64, limit: limitUpTo(100), last_id: cursor });

interface Action {
  readonly id: number;
  readonly title: string;
  readonly promoCode: boolean;
  readonly startedMs: number;
}

const money = (amountMinor: number): object => ({ amount: decimal(amountMinor), currency: CURRENCY });

export class Promotions {
  private readonly actions: Table<Action>;
  /** By offer: the promotion that is open to it. */
  private readonly terms: Table<Promotion | null>;

  constructor(private readonly account: OzonAccount) {
    this.actions = account.table("actions");
    this.terms = account.table("promotions");
  }

  /** Null ends it for this offer, and the former price does not come back. */
  set(offer: Offer, promotion: Promotion | null): void {
    const { offers, nextKey, now } = this.account;
    this.terms.put(offer.key, promotion);
    if (!promotion) return;
    const { title, promoCode, priceMinor } = promotion;
    if (!this.actions.rows.has(title))
      this.actions.put(title, { id: nextKey(), title, promoCode, startedMs: now() });
    if (!promoCode) offers.setPrice(offer, priceMinor, "portal");
  }

  joinedBy(offer: Offer): Promotion | undefined {
    const terms = this.terms.rows.get(offer.key);
    return terms && (terms.promoCode || offer.priceMinor <= terms.priceMinor) ? terms : undefined;
  }

  operations(): Operations {
    const { account } = this;
    return {
      "/v1/actions": {
        method: "GET",
        role: "Actions",
        run: () => ({ result: [...this.actions.rows.values()].map((action) => this.actionRow(action)) }),
      },
      "/v2/actions/products": {
        role: "Actions",
        run: (call) => {
          const { action_id: id, limit, last_id: after } = parseBody(productsRequest, call);
          const title = this.actions.rows.values().find((action) => action.id === id)?.title;
          const members = account.offers.active
            .range({ after })
            .filter((offer) => title !== undefined && this.joinedBy(offer)?.title === title);
          const { items } = takePage(members, limit);
          return { products: items.map((offer) => this.productRow(offer)), last_id: cursorAfter(items) };
        },
      },
    };
  }

  private actionRow({ id, title, promoCode, startedMs }: Action): object {
    const members = [...this.account.offers.bySku.values()].filter(
      (offer) => this.joinedBy(offer)?.title === title,
    );
    return {
      id,
      title,
      date_start: iso(startedMs),
      date_end: iso(this.account.now() + 30 * DAY_MS),
      is_participating: members.length > 0,
      participating_products_count: members.length,
      is_voucher_action: promoCode,
    };
  }

  private productRow(offer: Offer): object {
    const { priceMinor = 0, promoCode = false } = this.joinedBy(offer) ?? {};
    return {
      id: wireIdOf(this.account, offer.key),
      price: money(offer.priceMinor),
      action_price: money(promoCode ? priceMinor : offer.priceMinor),
      max_action_price: money(priceMinor),
      add_mode: "AUTO",
    };
  }
}
