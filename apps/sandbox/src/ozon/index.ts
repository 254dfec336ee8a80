import { randomUUID } from "node:crypto";

import type { Shop, Simulator } from "../core/simulator";
import { DAY_MS } from "../core/time";
import { admit, INVALID_KEY, roleOperations } from "./access";
import { catalogueOperations } from "./catalogue";
import { orderNumberOf, stateActions } from "./posting-shapes";
import { postingOperations } from "./postings";
import { PriceList } from "./prices";
import { Promotions } from "./promotions";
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
  const guarded = {
    ...catalogueOperations(account),
    ...stockOperations(account),
    ...prices.operations((offer) => promotions.joinedBy(offer)),
    ...promotions.operations(),
    ...postingOperations(account),
    ...returnOperations(account),
  };
  const operations = { ...guarded, ...roleOperations(account, guarded) };
  return {
    admit: (call) => admit(account, operations, call),
    orderRules() {
      const { split, partialCancel, partialCancelMovesStatusDate, presentDrops } = account.behaviour;
      return {
        parcels: { split, partialCancel, shrinkingMovesStatusDate: partialCancelMovesStatusDate },
        reservedUntil: presentDrops === "on-ship" ? "shipped" : "delivered",
        partId: ({ orderKey, ordinal }) => `${orderNumberOf(orderKey)}-${ordinal}`,
      };
    },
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
  hosts: ["api-seller.ozon.ru"],
  switches,
  newTraits: traits,
  editedTraits: traits,
  newLocationId: (key) => FIRST_WAREHOUSE_ID + key,
  issueCredentials: (clientId, _switches, nowMs) => ({
    values: { clientId, apiKey: randomUUID() },
    expiresMs: nowMs + KEY_LIFETIME_MS,
  }),
  sellerIdOf: (call) => call.headers["client-id"]?.toString(),
  unknownSeller: () => failure(403, INVALID_KEY),
  error: (_call, status, message) => failure(status, message),
  throttled,
  open,
};
