import { randomUUID } from "node:crypto";

import { ok } from "../core/call";
import { OrderActions, type OrderRules } from "../core/order-actions";
import type { Shop, Simulator } from "../core/simulator";
import { admit, consentPage, sellerIdOf } from "./access";
import { acknowledger } from "./acknowledgements";
import { feedOperations } from "./feeds";
import { Files } from "./files";
import { itemOperations } from "./items";
import { Listings } from "./listings";
import { announcer, notificationOperations } from "./notifications";
import { orderOperations } from "./orders";
import { definitionOperation } from "./product-types";
import { reportOperations } from "./reports";
import {
  type AmazonAccount,
  editedTraits,
  newTraits,
  STORES,
  type Switches,
  switches,
  type Traits,
} from "./settings";
import { shipmentOperation } from "./shipments";
import { Submissions } from "./submissions";
import { API_HOST, denied, failure, FILE_HOST, type Operation, rate, throttled, TOKEN_HOST } from "./wire";

const participations = (account: AmazonAccount): Operation => ({
  route: "GET /sellers/v1/marketplaceParticipations",
  rate: rate(0.016, 15),
  run: () =>
    ok({
      payload: account.behaviour.stores.map((countryCode) => {
        const { id, currency, languages, domain } = STORES[countryCode];
        return {
          marketplace: {
            id,
            name: domain,
            countryCode,
            defaultCurrencyCode: currency,
            defaultLanguageCode: languages[0],
            domainName: `www.${domain}`,
          },
          participation: { isParticipating: true, hasSuspendedListings: false },
          storeName: account.row.name,
        };
      }),
    }),
});

function open(account: AmazonAccount): Shop<Traits> {
  const files = new Files(account);
  const listings = new Listings(account);
  const submissions = new Submissions(account, listings);
  const rules: OrderRules = {
    parcels: { split: "keep-parent", partialCancel: "split", shrinkingMovesStatusDate: true },
    reservedUntil: "shipped",
    partId: ({ orderKey, ordinal }) => `405-${orderKey}-${String(ordinal).padStart(7, "0")}`,
    announce: announcer(account, listings),
  };
  const actionsAt = (atMs: number): OrderActions => new OrderActions(account, rules, atMs);
  const operations = [
    participations(account),
    definitionOperation(account, files),
    ...itemOperations(account, listings, submissions),
    ...feedOperations(account, files, submissions, acknowledger(account, actionsAt)),
    ...reportOperations(account, listings, files),
    ...orderOperations(account, listings),
    shipmentOperation(account, listings, actionsAt),
    ...notificationOperations(account),
  ];
  return {
    admit: (call) => admit(account, files, operations, call),
    orderRules: () => rules,
    editOffer(offer, { archived, ...edit }) {
      account.offers.editInPortal(offer, { archived });
      listings.edit(offer, edit);
    },
    describeOffer: (offer) => listings.describe(offer),
  };
}

export const amazon: Simulator<Switches, Traits> = {
  marketplace: "amazon",
  hosts: [API_HOST, TOKEN_HOST, FILE_HOST],
  consentPage,
  switches,
  newTraits,
  editedTraits,
  newSellerId: (key) => `A${key}SELLER`,
  issueCredentials: (sellerId, { stores, application }) => ({
    values: {
      sellerId,
      marketplaceId: STORES[stores[0]].id,
      clientId: `amzn1.application-oa2-client.${application ?? sellerId}`,
      // It names the seller, as a request for the application's own token has nothing else that could.
      clientSecret: `amzn1.oa2-cs.v1.${sellerId}.${randomUUID()}`,
      refreshToken: `Atzr|${sellerId}|${randomUUID()}`,
    },
  }),
  sellerIdOf,
  unknownSeller: denied,
  error: (_call, status, message) => failure(status, message),
  throttled,
  open,
};
