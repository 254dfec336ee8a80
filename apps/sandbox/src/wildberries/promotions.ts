// Joining a promotion rewrites the card's own discount, which stays when the promotion ends.
import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply, timeMs } from "../core/call";
import { ControlError } from "../core/control-error";
import type { Shop } from "../core/simulator";
import { DAY_MS } from "../core/time";
import { type Card, type Cards, discountedMinor } from "./cards";
import type { WbAccount } from "./settings";
import { isoSeconds, type Operations, queryInt } from "./wire";

interface Promotion {
  readonly id: number;
  readonly name: string;
  readonly type: "regular" | "auto";
  readonly startMs: number;
  readonly endMs: number;
  readonly planDiscount: number;
  readonly entries: readonly { readonly sku: string; readonly planPriceMinor: number }[];
}

const paging = z.object({ limit: queryInt(1, 1000).default(1000), offset: queryInt(0).default(0) });
const listQuery = paging.extend({ startDateTime: timeMs, endDateTime: timeMs, allPromo: z.stringbool() });
const itemsQuery = paging.extend({ promotionID: queryInt(1), inAction: z.stringbool() });
const detailsQuery = z.object({
  promotionIDs: z.preprocess((ids) => [ids].flat(), z.array(queryInt(1)).max(100)),
});

const newPromotion = z.strictObject({
  name: z.string().default("Sale"),
  type: z.enum(["regular", "auto"]).default("regular"),
  skus: z.array(z.string()),
  discountPercent: z.int().min(1).max(99),
  startsAt: timeMs.optional(),
  endsAt: timeMs.optional(),
});

const refusal = (status: number, errorText: string): Reply => ({ status, body: { errorText } });
const queryOf = <T>(schema: z.ZodType<T>, call: Call): T =>
  parseOrRefuse(schema, call.query, () => refusal(400, "Invalid query params"));

const summaryOf = ({ id, name, type, startMs, endMs }: Promotion): object => ({
  id,
  name,
  type,
  startDateTime: isoSeconds(startMs),
  endDateTime: isoSeconds(endMs),
});

export function promotionActions(account: WbAccount, cards: Cards): Shop["actions"] {
  const table = account.table<Promotion>("promotions");
  return {
    "start-promotion"(input) {
      const { name, type, skus, discountPercent, ...times } = newPromotion.parse(input);
      const { startsAt: startMs = account.now(), endsAt: endMs = startMs + 7 * DAY_MS } = times;
      const offers = skus.map((sku) => account.offers.require(sku));
      const entries = offers.map((offer) => {
        cards.setPrice(cards.of(offer.sku), { discountPercent }, "portal");
        return { sku: offer.sku, planPriceMinor: cards.buyerPriceMinor(offer) };
      });
      const id = account.nextKey();
      table.put(id, { id, name, type, startMs, endMs, planDiscount: discountPercent, entries });
      return { id };
    },
    "end-promotion"(input) {
      const { id } = z.strictObject({ id: z.int() }).parse(input);
      const promotion = table.rows.get(id);
      if (!promotion) throw new ControlError(404, `there is no promotion ${id}`);
      table.put(id, { ...promotion, endMs: account.now() });
      return { id };
    },
  };
}

export function promotionOperations(account: WbAccount, cards: Cards): Operations {
  const { rows } = account.table<Promotion>("promotions");

  /** A price above the plan takes a card out. */
  const cardsOf = (promotion: Promotion, inAction: boolean): { card: Card; planPriceMinor: number }[] =>
    promotion.entries
      .map(({ sku, planPriceMinor }) => ({ card: cards.of(sku), planPriceMinor }))
      .filter(
        ({ card, planPriceMinor }) => discountedMinor(cards.priceOf(card)) <= planPriceMinor === inAction,
      );

  function list(call: Call): Reply {
    const { startDateTime, endDateTime, limit, offset } = queryOf(listQuery, call);
    const found = [...rows.values()].filter(
      (each) => each.startMs <= endDateTime && each.endMs >= startDateTime,
    );
    return ok({ data: { promotions: found.slice(offset, offset + limit).map(summaryOf) } });
  }

  function details(call: Call): Reply {
    const promotions = queryOf(detailsQuery, call)
      .promotionIDs.flatMap((id) => rows.get(id) ?? [])
      .filter(({ endMs }) => endMs > account.now())
      .map((promotion) => ({
        ...summaryOf(promotion),
        inPromoActionTotal: cardsOf(promotion, true).length,
        notInPromoActionTotal: cardsOf(promotion, false).length,
      }));
    return ok({ data: { promotions } });
  }

  function items(call: Call): Reply {
    const { promotionID, inAction, limit, offset } = queryOf(itemsQuery, call);
    const promotion = rows.get(promotionID);
    if (promotion?.type !== "regular") return refusal(422, "Unprocessable entity");
    const nomenclatures = cardsOf(promotion, inAction)
      .slice(offset, offset + limit)
      .map(({ card, planPriceMinor }) => ({
        id: card.nmId,
        inAction,
        price: cards.priceOf(card).priceMinor / 100,
        currencyCode: "RUB",
        planPrice: planPriceMinor / 100,
        discount: card.discountPercent,
        planDiscount: promotion.planDiscount,
      }));
    return ok({ data: { nomenclatures } });
  }

  return {
    "GET /api/v1/calendar/promotions": { group: "calendar", run: list },
    "GET /api/v1/calendar/promotions/details": { group: "calendar", run: details },
    "GET /api/v1/calendar/promotions/nomenclatures": { group: "calendar", run: items },
  };
}
