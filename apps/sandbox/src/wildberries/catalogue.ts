import { z } from "zod";

import { type Call, ok, parseOrRefuse, type Reply, timeMs } from "../core/call";
import { takePage } from "../core/sorted-index";
import { iso } from "../core/time";
import type { Card, Cards } from "./cards";
import { deliveryTypeOf, type WbAccount } from "./settings";
import { isoSeconds, type Operations, textError } from "./wire";

const WITHOUT_PHOTO = 2;

const cursorTimeMs = timeMs.nullish();
const listRequest = z.object({
  settings: z
    .object({
      sort: z.object({ ascending: z.boolean().default(false) }).prefault({}),
      filter: z.object({ withPhoto: z.int().default(0), textSearch: z.string().optional() }).prefault({}),
      cursor: z
        .object({
          limit: z.int().min(1).max(100).default(10),
          nmID: z.int().default(0),
          updatedAt: cursorTimeMs,
          trashedAt: cursorTimeMs,
        })
        .prefault({}),
    })
    .prefault({}),
});

function listCards(cards: Cards, call: Call, timeField: "updatedAt" | "trashedAt"): Reply {
  const { sort, filter, cursor } = parseOrRefuse(listRequest, call.body, (why) =>
    textError(400, why),
  ).settings;
  const afterMs = cursor[timeField];
  const matches = (card: Card): boolean =>
    !filter.textSearch ||
    [card.vendorCode, String(card.nmId), ...cards.sizesOf(card).map(({ offer }) => offer.barcode)].includes(
      filter.textSearch,
    );
  const found = (timeField === "updatedAt" ? cards.byUpdate : cards.bin)
    .range({
      after: typeof afterMs === "number" ? [afterMs, cursor.nmID] : undefined,
      descending: !sort.ascending,
    })
    .filter(matches);
  // Every card here counts as having a photo.
  const { items } = takePage(filter.withPhoto === WITHOUT_PHOTO ? [] : found, cursor.limit);
  const last = items.at(-1);
  return ok({
    cards: call
      .surviving(items, (card) => card.vendorCode)
      .map((card) => ({
        nmID: card.nmId,
        vendorCode: card.vendorCode,
        title: timeField === "updatedAt" ? card.vendorCode : undefined,
        sizes: cards
          .sizesOf(card)
          .map(({ offer, name }) => ({ chrtID: offer.key, techSize: name, skus: [offer.barcode] })),
        createdAt: iso(card.createdMs),
        [timeField]: iso(card.updatedMs),
      })),
    cursor: { [timeField]: last && iso(last.updatedMs), nmID: last?.nmId ?? 0, total: items.length },
  });
}

export const catalogueOperations = (account: WbAccount, cards: Cards): Operations => ({
  "GET /ping": { group: "ping", run: () => ok({ TS: isoSeconds(account.now()), Status: "OK" }) },
  "GET /api/v1/seller-info": {
    group: "seller",
    run() {
      const { name, sellerId } = account.row;
      return ok({ name, sid: sellerId, tin: "0000000000", tradeMark: name });
    },
  },
  "GET /api/v3/warehouses": {
    group: "warehouses",
    run: () =>
      ok(
        account.row.locations.map(({ id, name }) => ({
          id,
          name,
          officeId: 1,
          cargoType: 1,
          deliveryType: deliveryTypeOf(account, id),
          isDeleting: false,
          isProcessing: false,
        })),
      ),
  },
  "POST /content/v2/get/cards/list": { group: "cards", run: (call) => listCards(cards, call, "updatedAt") },
  "POST /content/v2/get/cards/trash": { group: "cards", run: (call) => listCards(cards, call, "trashedAt") },
});
