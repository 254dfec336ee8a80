import { randomBytes } from "node:crypto";
import { z } from "zod";

import type { Shop, Simulator } from "../core/simulator";
import { SECOND_MS } from "../core/time";
import { admit, BAD_CLIENT, LOGIN_HOST, sellerIdOf } from "./access";
import { Listings } from "./listings";
import { offerReadRoutes } from "./offer-reads";
import { offerWriteRoutes } from "./offer-writes";
import { OrderView } from "./order-view";
import { orderRoutes } from "./orders";
import { Products } from "./products";
import { Returns } from "./returns";
import { type BolAccount, type Switches, switches, type Traits, traits } from "./settings";
import { uploadRoutes } from "./uploads";
import { ok, problem, type Route, throttled, uuidOf } from "./wire";

const ofOrder = z.strictObject({ order: z.string() });
const handling = ofOrder.extend({
  result: z.string().default("RETURN_RECEIVED"),
  processingResult: z.string().optional(),
  quantity: z.int().positive().optional(),
});

const retailerRoute = ({ row }: BolAccount): Route => ({
  method: "GET",
  path: /^\/retailer\/retailers\/current$/,
  version: 10,
  rule: { name: "retailer", count: 20, perMs: SECOND_MS },
  run: () =>
    ok({
      retailerId: row.sellerId,
      displayName: row.name,
      companyName: row.name,
      vatNumber: "NL000000000B00",
      kvkNumber: "00000000",
      registrationDate: "2020-01-01",
    }),
});

function open(account: BolAccount): Shop<Traits> {
  const { offers } = account;
  const listings = new Listings(account);
  const products = new Products(account);
  const orders = new OrderView(account, listings);
  const returns = new Returns(account, listings);
  const routes = [
    retailerRoute(account),
    ...offerReadRoutes(account, listings),
    ...offerWriteRoutes(account, listings, (offer, title) => {
      if (products.text(offer.barcode, "Name") === undefined) products.rename(offer, title);
    }),
    ...orderRoutes(account, orders),
    returns.route(),
    products.route(),
    ...uploadRoutes(account, listings, products),
  ];
  return {
    admit: (call) => admit(account, routes, call),
    orderRules: () => ({
      // Cancelled units keep a part of their own, as bol goes on counting them.
      parcels: { split: "keep-parent", partialCancel: "split", shrinkingMovesStatusDate: true },
      reservedUntil: "shipped",
      partId: ({ orderKey, ordinal }) => `C00${orderKey}${ordinal === 1 ? "" : `-${ordinal}`}`,
      buyerPriceMinor: (offer) => offer.priceMinor,
    }),
    editOffer(offer, { priceMinor, archived, title, attributes, ...edit }) {
      if (archived !== undefined) offers.save(Object.assign(offer, { archived }));
      if (priceMinor !== undefined) offers.setPrice(offer, priceMinor, "portal");
      if (attributes) products.update(offer.barcode, "nl", attributes);
      if (title !== undefined) products.rename(offer, title);
      listings.beginEdit(offer, edit);
    },
    releaseQuarantine: () => undefined,
    describeOffer(offer) {
      listings.finishEdit(offer);
      const { barcode } = offer;
      const { amount, managedByRetailer, reference, fulfilment, onHold, tiers, countries } =
        listings.of(offer);
      const notForSale = listings.reasons(offer).map(({ code }) => code);
      return {
        quantity: offer.archived || notForSale.length > 0 ? 0 : listings.correctedStock(offer),
        ids: { offerId: uuidOf(offer.key), barcode },
        amount,
        managedByRetailer,
        reference,
        fulfilment,
        onHold,
        tiers,
        countries,
        notForSale,
        title: products.text(barcode, "Name") ?? "",
        description: products.text(barcode, "Description") ?? "",
        attributes: products.get(barcode).attributes,
        photos: products.get(barcode).photos,
      };
    },
    actions: {
      "request-cancellation"(input) {
        orders.requestCancellation(ofOrder.parse(input).order);
        return {};
      },
      "handle-return"(input) {
        const { order, ...outcome } = handling.parse(input);
        returns.handle(order, outcome);
        return {};
      },
    },
  };
}

export const bol: Simulator<Switches, Traits> = {
  marketplace: "bol",
  hosts: ["api.bol.com", LOGIN_HOST],
  switches,
  newTraits: traits,
  editedTraits: traits,
  newSellerId: String,
  issueCredentials: (sellerId) => ({
    values: { clientId: uuidOf(sellerId), clientSecret: randomBytes(32).toString("base64url") },
    expiresMs: Number.MAX_SAFE_INTEGER,
  }),
  sellerIdOf,
  unknownSeller: () => BAD_CLIENT,
  error: (_call, status, message) => problem(status, message),
  throttled,
  open,
};
