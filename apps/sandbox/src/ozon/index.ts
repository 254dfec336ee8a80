import { randomUUID } from "node:crypto";

import { OrderActions, type OrderRules } from "../core/order-actions";
import type { Shop, Simulator } from "../core/simulator";
import { DAY_MS } from "../core/time";
import { admit, INVALID_KEY, roleOperations } from "./access";
import { catalogueOperations } from "./catalogue";
import { Cancelling } from "./fulfilment/cancelling";
import { carriageOperations } from "./fulfilment/carriages";
import { deliveryOperations } from "./fulfilment/delivery";
import type { Desk } from "./fulfilment/desk";
import { exemplarOperations } from "./fulfilment/exemplars";
import { FILE_HOST, labelFile, labelOperations, sellerOfFile } from "./fulfilment/labels";
import { packingOperations } from "./fulfilment/packing";
import { orderNumberOf, stateActions } from "./posting-shapes";
import { postingOperations } from "./postings";
import { PriceList } from "./prices";
import { Promotions } from "./promotions";
import { Pushes } from "./pushes";
import { returnOperations } from "./returns";
import { type OzonAccount, type Switches, switches, type Traits, traits } from "./settings";
import { stockOperations } from "./stock";
import { failure, skuOf, throttled, wireIdOf } from "./wire";

const KEY_LIFETIME_MS = 90 * DAY_MS;
const FIRST_WAREHOUSE_ID = 1_020_000_000_000_000;

function open(account: OzonAccount): Shop<Traits> {
  const { offers } = account;
  const prices = new PriceList(account);
  const promotions = new Promotions(account);
  const pushes = new Pushes(account);
  const desk: Desk = {
    account,
    act: (atMs = account.now()) => new OrderActions(account, orderRules(), atMs),
  };
  const cancelling = new Cancelling(desk);

  function orderRules(): OrderRules {
    const { split, partialCancel, partialCancelMovesStatusDate, presentDrops } = account.behaviour;
    return {
      parcels: { split, partialCancel, shrinkingMovesStatusDate: partialCancelMovesStatusDate },
      reservedUntil: presentDrops === "on-ship" ? "shipped" : "delivered",
      partId: ({ orderKey, ordinal }) => `${orderNumberOf(orderKey)}-${ordinal}`,
      announce: (part, news) =>
        news === "cancellation-requested" ? cancelling.hear(part) : pushes.announce(part, news),
    };
  }

  const guarded = {
    ...catalogueOperations(account),
    ...stockOperations(account),
    ...prices.operations((offer) => promotions.joinedBy(offer)),
    ...promotions.operations(),
    ...postingOperations(account),
    ...returnOperations(account),
    ...exemplarOperations(desk),
    ...packingOperations(desk),
    ...deliveryOperations(desk),
    ...cancelling.operations(),
    ...labelOperations(desk),
    ...carriageOperations(desk),
    ...pushes.operations(),
  };
  const operations = { ...guarded, ...roleOperations(account, guarded) };
  return {
    admit: (call) =>
      call.host === FILE_HOST ? { answer: () => labelFile(account, call) } : admit(account, operations, call),
    orderRules,
    editOffer(offer, { priceMinor, archived, promotion, ...sidePrices }) {
      offers.editInPortal(offer, { priceMinor, archived });
      prices.setSidePrices(offer, sidePrices);
      if (promotion !== undefined) promotions.set(offer, promotion);
    },
    releaseQuarantine(offer) {
      if (offer.quarantinedPriceMinor !== undefined)
        offers.setPrice(offer, offer.quarantinedPriceMinor, "portal");
    },
    describeOffer: (offer) => ({
      ids: {
        offerId: offer.sku,
        productId: wireIdOf(account, offer.key),
        sku: skuOf(account, offer),
        barcode: offer.barcode,
      },
      ...prices.sidePricesOf(offer),
      promotion: promotions.joinedBy(offer),
    }),
    actions: stateActions(account),
  };
}

export const ozon: Simulator<Switches, Traits> = {
  marketplace: "ozon",
  hosts: ["api-seller.ozon.ru", FILE_HOST],
  switches,
  newTraits: traits,
  editedTraits: traits,
  newLocationId: (key) => FIRST_WAREHOUSE_ID + key,
  issueCredentials: (clientId, _switches, nowMs) => ({
    values: { clientId, apiKey: randomUUID() },
    expiresMs: nowMs + KEY_LIFETIME_MS,
  }),
  sellerIdOf: (call) =>
    call.host === FILE_HOST ? sellerOfFile(call) : call.headers["client-id"]?.toString(),
  unknownSeller: () => failure(403, INVALID_KEY),
  error: (_call, status, message) => failure(status, message),
  throttled,
  open,
};
