import { randomUUID } from "node:crypto";

import type { OrderRules } from "../core/order-actions";
import type { Shop, Simulator } from "../core/simulator";
import { admit, claimsOf, hosts, issueCredentials } from "./access";
import { Cards } from "./cards";
import { catalogueOperations } from "./catalogue";
import { dbsOperations } from "./fulfilment/dbs";
import { Desk } from "./fulfilment/desk";
import { fbsOperations } from "./fulfilment/fbs";
import { supplyOperations } from "./fulfilment/supply-calls";
import { newTaskId, orderOperations } from "./orders";
import { priceReadOperations, taskReadOperations } from "./price-reads";
import { PriceTasks, uploadOperations } from "./price-tasks";
import { promotionActions, promotionOperations } from "./promotions";
import { returnOperations } from "./returns";
import { editedTraits, newTraits, type Switches, switches, type Traits, type WbAccount } from "./settings";
import { stockOperations } from "./stock";
import { errorFor, gatewayError, throttled } from "./wire";

function open(account: WbAccount): Shop<Traits> {
  const cards = new Cards(account);
  const tasks = new PriceTasks(account, cards);
  const orderRules: OrderRules = {
    reservedUntil: "shipped",
    partId: ({ key }) => newTaskId(account, key),
    buyerPriceMinor: (offer) => cards.buyerPriceMinor(offer),
  };
  const desk = new Desk(account, orderRules);
  const operations = {
    ...catalogueOperations(account, cards),
    ...stockOperations(account, cards),
    ...uploadOperations(account, tasks),
    ...taskReadOperations(account, tasks),
    ...priceReadOperations(cards),
    ...promotionOperations(account, cards),
    ...orderOperations(desk, cards),
    ...fbsOperations(desk),
    ...supplyOperations(desk),
    ...dbsOperations(desk),
    ...returnOperations(account, cards),
  };
  return {
    admit: (call) => admit(account, operations, call),
    actions: { ...promotionActions(account, cards), "set-task-status": (input) => desk.statuses.set(input) },
    orderRules: () => orderRules,
    editOffer: (offer, edit) => cards.edit(offer, edit),
    releaseQuarantine(offer) {
      const card = cards.of(offer.sku);
      if (card.quarantined) cards.setPrice(card, card.quarantined, "portal");
    },
    describeOffer(offer) {
      const { nmId, vendorCode, discountPercent, editableSizePrice, clearance, binned } = cards.of(offer.sku);
      return {
        ids: { nmId, chrtId: offer.key, vendorCode, barcode: offer.barcode },
        buyerPriceMinor: cards.buyerPriceMinor(offer),
        archived: binned,
        discountPercent,
        editableSizePrice,
        clearance,
      };
    },
  };
}

export const wildberries: Simulator<Switches, Traits> = {
  marketplace: "wildberries",
  hosts,
  switches,
  newTraits,
  editedTraits,
  newSellerId: () => randomUUID(),
  issueCredentials,
  sellerIdOf: (call) => claimsOf(call)?.sid,
  unknownSeller: () => gatewayError(401, "the token is malformed or unknown"),
  error: errorFor,
  throttled,
  open,
};
