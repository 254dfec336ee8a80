import { randomBytes } from "node:crypto";

import { sumBy } from "es-toolkit";

import { withHeaders } from "../core/call";
import { levelOf } from "../core/offers";
import type { Shop, Simulator } from "../core/simulator";
import { Gate, invalidKey } from "./access";
import { campaignOperations } from "./campaigns";
import { catalogueOperations } from "./catalogue";
import { newOrderId } from "./order-shapes";
import { OrderDesk } from "./orders";
import { PriceList } from "./prices";
import { type Business, type Switches, switches, type Traits, traits } from "./settings";
import { stockOperations } from "./stock";
import { failure, limitHeaders } from "./wire";

function open(account: Business): Shop<Traits> {
  const { offers } = account;
  const prices = new PriceList(account);
  const orders = new OrderDesk(account);
  const gate = new Gate(account, {
    ...campaignOperations(account),
    ...catalogueOperations(account),
    ...stockOperations(account),
    ...prices.operations(),
    ...orders.operations(),
  });
  return {
    admit: (call) => gate.admit(call),
    orderRules: () => ({
      parcels: {
        split: "keep-parent",
        // Keeps the cancelled units on record. They are listed as part of the same order.
        partialCancel: "split",
        shrinkingMovesStatusDate: account.behaviour.partialCancelMovesUpdateDate,
      },
      reservedUntil: "shipped",
      partId: ({ key }) => newOrderId(account, key),
    }),
    editOffer(offer, { priceMinor, archived, ...sidePrices }) {
      offers.editInPortal(offer, { priceMinor, archived });
      prices.setSidePrices(offer, sidePrices);
    },
    releaseQuarantine: (offer) => prices.release(offer),
    describeOffer: (offer) => ({
      // Leaves out what a cancelled FBY or test order gave back.
      quantity: offer.archived ? 0 : sumBy(account.row.locations, ({ id }) => levelOf(offer, id).quantity),
      ids: { offerId: offer.sku, barcode: offer.barcode },
      ...prices.sidePricesOf(offer),
    }),
    actions: { "foreign-order": (input) => orders.placeForeign(input) },
  };
}

export const yandexMarket: Simulator<Switches, Traits> = {
  marketplace: "yandex-market",
  hosts: ["api.partner.market.yandex.ru"],
  switches,
  newTraits: traits,
  editedTraits: traits,
  issueCredentials: (businessId) => ({
    values: { businessId, apiKey: `ACMA:${randomBytes(20).toString("hex")}:${businessId}` },
  }),
  sellerIdOf: (call) => call.headers["api-key"]?.toString().split(":")[2],
  unknownSeller: invalidKey,
  error: (_call, status, message) => failure(status, message),
  // No account's clock is at hand here. `Date` comes from the same clock as the deadline, so the wait is right.
  throttled: (waitMs) =>
    withHeaders(failure(420, "Hit rate limit for the resource"), limitHeaders(1, 0, Date.now(), waitMs)),
  open,
};
