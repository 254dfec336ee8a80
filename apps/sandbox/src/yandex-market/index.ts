import { randomBytes } from "node:crypto";

import { sumBy } from "es-toolkit";

import { withHeaders } from "../core/call";
import { levelOf } from "../core/offers";
import { OrderActions, type OrderRules } from "../core/order-actions";
import type { Shop, Simulator } from "../core/simulator";
import { HOUR_MS } from "../core/time";
import { Gate, invalidKey } from "./access";
import { campaignOperations } from "./campaigns";
import { catalogueOperations } from "./catalogue";
import { orderOperations } from "./fulfilment/order-calls";
import { shipmentOperations } from "./fulfilment/shipments";
import { createNotifier } from "./notifier";
import { newOrderId } from "./order-shapes";
import { OrderDesk } from "./orders";
import { PriceList } from "./prices";
import { type Business, type Switches, switches, type Traits, traits } from "./settings";
import { stockOperations } from "./stock";
import { failure, limitHeaders } from "./wire";

/** A request to cancel that has had no answer by then is granted. */
const ANSWER_WITHIN_MS = 48 * HOUR_MS;

function open(account: Business): Shop<Traits> {
  const { offers } = account;
  const prices = new PriceList(account);
  const orders = new OrderDesk(account);
  const notifier = createNotifier(account, orders);
  const actions = (atMs = account.now()): OrderActions => new OrderActions(account, orderRules(), atMs);
  const grantLater = account.agenda.define<{ id: string; askedMs?: number }>(
    "grant-cancellation",
    ({ id, askedMs }, atMs) => {
      const part = account.orders.part(id);
      if (
        part &&
        part.cancellationRequestedMs === askedMs &&
        !["cancelled", "delivered"].includes(part.state)
      )
        actions(atMs).cancel([part], "buyer", undefined);
    },
  );
  const orderRules = (): OrderRules => ({
    parcels: {
      split: "keep-parent",
      // Keeps the cancelled units on record. They are listed as part of the same order.
      partialCancel: "split",
      shrinkingMovesStatusDate: account.behaviour.partialCancelMovesUpdateDate,
    },
    reservedUntil: "shipped",
    partId: ({ key }) => newOrderId(account, key),
    announce(part, news) {
      if (news === "cancellation-requested")
        grantLater({ id: part.id, askedMs: part.cancellationRequestedMs }, account.scaled(ANSWER_WITHIN_MS));
      notifier.announce(part, news);
    },
  });
  const gate = new Gate(account, {
    ...campaignOperations(account),
    ...catalogueOperations(account),
    ...stockOperations(account),
    ...prices.operations(),
    ...orders.operations(),
    ...orderOperations(account, orders, actions),
    ...shipmentOperations(account, orders, actions),
  });
  return {
    admit: (call) => gate.admit(call),
    orderRules,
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
    actions: { "foreign-order": (input) => orders.placeForeign(input), "notify-at": notifier.subscribe },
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
