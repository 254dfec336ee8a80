import { z } from "zod";

import { type Call, ok, parseOrRefuse, Refusal, type Reply } from "../core/call";
import { levelOf, type Offer } from "../core/offers";
import type { Cards } from "./cards";
import type { WbAccount } from "./settings";
import { badBody, marketplaceError, type Operations } from "./wire";

const MAX_AMOUNT = 100_000;
const CODES_NAMING_NO_ITEM = new Set(["StoreIsProcessing", "ProductPropertyConflict"]);
const CODES_OF_406 = new Set(["WarehouseStocksUpdateBlock", "StatusNotAcceptable", "StocksUpdateBlock"]);

const stockItem = z.object({
  chrtId: z.int().optional(),
  sku: z.string().optional(),
  amount: z.int().nonnegative().optional(),
});
const writeRequest = z.object({ stocks: z.array(stockItem).min(1).max(1000) });
const readRequest = z.object({ chrtIds: z.array(z.int()).min(1).max(1000) });

type Item = z.infer<typeof stockItem> & { offer: Offer | undefined; amount: number };

function warehouseOf(account: WbAccount, call: Call): number {
  const location = account.locationById(Number(call.path.split("/").at(-1)));
  if (!location) throw new Refusal(marketplaceError(404, "NotFound", "There is no such warehouse"));
  return location.id;
}

function codeAgainst(cards: Cards, { offer, amount }: Item): string | undefined {
  if (!offer || cards.isLocked(cards.of(offer.sku))) return "NotFound";
  return amount > MAX_AMOUNT ? "UploadDataLimit" : offer.refuseStock;
}

/** One bad item refuses the whole batch. */
function refusalOf(cards: Cards, items: Item[]): Reply | undefined {
  const errors = [...Map.groupBy(items, (item) => codeAgainst(cards, item))].flatMap(([code, refused]) => {
    if (code === undefined) return [];
    const data = refused.map(({ sku = "", chrtId, amount }) => ({ sku, chrtId, amount }));
    return [
      { code, message: "The stock was not updated", data: CODES_NAMING_NO_ITEM.has(code) ? undefined : data },
    ];
  });
  const block = errors.find(({ code }) => CODES_OF_406.has(code));
  if (block) return marketplaceError(406, block.code, block.message);
  return errors.length > 0 ? { status: 409, body: errors } : undefined;
}

function write(account: WbAccount, cards: Cards, call: Call): Reply {
  const { offers, behaviour } = account;
  const locationId = warehouseOf(account, call);
  const { stocks } = parseOrRefuse(writeRequest, call.body, badBody);
  if (!behaviour.acceptsBarcodes && stocks.some((item) => item.sku !== undefined)) {
    return marketplaceError(400, "SKUUploadDisabled", "Key stock by chrtId");
  }
  // An item with misspelt field names is passed over without a word.
  const items = stocks.flatMap(({ chrtId, sku, amount }): Item[] => {
    if (amount === undefined || (chrtId ?? sku) === undefined) return [];
    const offer = chrtId === undefined ? offers.byBarcode.get(sku ?? "") : offers.byKey(chrtId);
    return [{ chrtId, sku, amount, offer }];
  });
  const refusal = refusalOf(cards, items);
  if (refusal) return refusal;
  for (const { offer, amount } of call.surviving(items, (item) => item.offer?.sku)) {
    if (offer)
      offers.acceptStock(call, { sku: offer.sku, locationId, quantity: amount, includesReserved: false });
  }
  return { status: 204 };
}

function read(account: WbAccount, call: Call): Reply {
  const locationId = warehouseOf(account, call);
  const { chrtIds } = parseOrRefuse(readRequest, call.body, badBody);
  const known = [...new Set(chrtIds)]
    .flatMap((chrtId) => account.offers.byKey(chrtId) ?? [])
    // A size whose stock was never set is left out.
    .filter((offer) => locationId in offer.levels);
  const stocks = call
    .surviving(known)
    .map((offer) => ({ chrtId: offer.key, amount: levelOf(offer, locationId).quantity }))
    .filter(({ amount }) => amount > 0 || account.behaviour.zerosInReadBack);
  return ok({ stocks });
}

export const stockOperations = (account: WbAccount, cards: Cards): Operations => ({
  "PUT /api/v3/stocks/{id}": { group: "stocks", writes: true, run: (call) => write(account, cards, call) },
  "POST /api/v3/stocks/{id}": { group: "stocks", run: (call) => read(account, call) },
});
