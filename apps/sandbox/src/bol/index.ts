import { randomBytes } from "node:crypto";

import { pick } from "es-toolkit";
import { z } from "zod";

import { ok } from "../core/call";
import type { OrderRules } from "../core/order-actions";
import type { Shop, Simulator } from "../core/simulator";
import { SECOND_MS } from "../core/time";
import { admit, BAD_CLIENT, LOGIN_HOST, sellerIdOf } from "./access";
import { fulfilmentRoutes } from "./fulfilment";
import { Listings } from "./listings";
import { offerReadRoutes, offerWriteRoutes } from "./offers";
import { ORDER_PREFIX, orderRoutes, OrderView } from "./orders";
import { Processes } from "./processes";
import { Products } from "./products";
import { Returns } from "./returns";
import { type BolAccount, type Switches, switches, type Traits, traits } from "./settings";
import { uploadRoutes } from "./uploads";
import { Webhooks } from "./webhooks";
import { problem, type Route, throttled, uuidOf } from "./wire";

const handling = z.strictObject({
  order: z.string(),
  result: z.string().default("RETURN_RECEIVED"),
  processingResult: z.string().optional(),
  quantity: z.int().positive().optional(),
});

const retailerRoute = ({ row }: BolAccount): Route => ({
  route: "GET /retailer/retailers/current",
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
  const processes = new Processes(account);
  const webhooks = new Webhooks(account);
  const rules: OrderRules = {
    // Cancelled units keep a part of their own, as bol goes on counting them.
    parcels: { split: "keep-parent", partialCancel: "split", shrinkingMovesStatusDate: true },
    reservedUntil: "shipped",
    partId: ({ orderKey, ordinal }) => `${ORDER_PREFIX}${orderKey}${ordinal === 1 ? "" : `-${ordinal}`}`,
    announce: webhooks.announce,
  };
  const routes = [
    retailerRoute(account),
    ...offerReadRoutes(account, listings),
    ...offerWriteRoutes(account, listings, (offer, title) => {
      if (products.text(offer.barcode, "Name") === undefined) products.rename(offer, title);
    }),
    ...orderRoutes(account, orders),
    ...fulfilmentRoutes(account, orders, processes, rules),
    ...returns.routes(processes),
    ...webhooks.routes(processes),
    products.route(),
    ...uploadRoutes(account, listings, products, processes),
  ];
  return {
    admit: (call) => admit(account, routes, call),
    orderRules: () => rules,
    editOffer(offer, { priceMinor, archived, title, attributes, ...edit }) {
      offers.editInPortal(offer, { priceMinor, archived });
      if (attributes) products.update(offer.barcode, "nl", attributes);
      if (title !== undefined) products.rename(offer, title);
      listings.beginEdit(offer, edit);
    },
    describeOffer(offer) {
      listings.finishEdit(offer);
      const { barcode } = offer;
      const listing = listings.of(offer);
      const notForSale = listings.reasons(offer).map(({ code }) => code);
      return {
        quantity: offer.archived || notForSale.length > 0 ? 0 : listings.correctedStock(offer),
        ids: { offerId: uuidOf(offer.key), barcode },
        ...pick(listing, [
          "amount",
          "managedByRetailer",
          "reference",
          "fulfilment",
          "onHold",
          "tiers",
          "countries",
        ]),
        notForSale,
        title: products.text(barcode, "Name") ?? "",
        description: products.text(barcode, "Description") ?? "",
        attributes: products.get(barcode).attributes,
        photos: products.get(barcode).photos,
      };
    },
    actions: {
      "rotate-signature-key"() {
        webhooks.rotateKey();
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
  issueCredentials: (sellerId) => ({
    values: { clientId: uuidOf(sellerId), clientSecret: randomBytes(32).toString("base64url") },
  }),
  sellerIdOf,
  unknownSeller: () => BAD_CLIENT,
  error: (_call, status, message) => problem(status, message),
  throttled,
  open,
};
