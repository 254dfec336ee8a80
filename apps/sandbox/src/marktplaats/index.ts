import { randomUUID } from "node:crypto";

import { ok } from "../core/call";
import { ControlError } from "../core/control-error";
import type { Shop, Simulator } from "../core/simulator";
import { admit, answerStranger, consentPage, newRefreshToken, sellerIdOf, Tokens } from "./access";
import { adOperations } from "./ad-operations";
import { Ads, publicIdOf } from "./ads";
import { campaignRuns, campaignsOperation, categoryOperation } from "./categories";
import { Feed } from "./feed";
import {
  editedTraits,
  type MarktplaatsAccount,
  newTraits,
  type Switches,
  switches,
  type Traits,
} from "./settings";
import { failure, HOSTS, type Operation, throttled } from "./wire";

const CODES_BY_STATUS: Readonly<Record<number, number>> = { 400: 2001, 401: 1008, 403: 1003, 404: 1004 };

const userOperation = (account: MarktplaatsAccount): Operation => ({
  method: "GET",
  path: /^\/user$/,
  media: "user-v4",
  run: () =>
    ok({
      id: Number(account.row.sellerId),
      emailAddress: "seller@shop.example",
      sellerName: account.row.name.slice(0, 60),
      options: { feed: account.behaviour.feedAccess, vanityUrl: false },
    }),
});

function open(account: MarktplaatsAccount): Shop<Traits> {
  const tokens = new Tokens(account);
  const ads = new Ads(account);
  const feed = new Feed(account, ads);
  const operations = [
    userOperation(account),
    categoryOperation,
    campaignsOperation(account),
    ...adOperations(account, ads),
    ...feed.operations(),
  ];
  return {
    admit: (call) => admit(account, tokens, operations, call),
    orderRules() {
      throw new ControlError(400, "Marktplaats has no orders: its ads lead to the seller's own shop");
    },
    editOffer: (offer, edit) => ads.editInPortal(offer, edit),
    describeOffer(offer) {
      const ad = ads.withId(offer.key);
      if (!ad) return {};
      const status = ads.statusOf(ad);
      const { vendorId, title, description, categoryId, campaignId, price } = ad.body;
      const id = publicIdOf(ad);
      return {
        ids: { offerId: vendorId ?? `ad:${id}`, adId: typeof id === "bigint" ? String(id) : id, vendorId },
        quantity: Number(status === "ACTIVE" && campaignRuns(account, campaignId)),
        status,
        title,
        description,
        categoryId,
        originalPriceMinor: price.originalAmountCents,
        ad: ad.body,
      };
    },
    actions: { import: () => feed.import() },
  };
}

export const marktplaats: Simulator<Switches, Traits> = {
  marketplace: "marktplaats",
  hosts: Object.values(HOSTS),
  consentPage,
  switches,
  newTraits,
  editedTraits,
  issueCredentials: (sellerId, { via, environment }) => ({
    values: {
      clientId: "sandbox-client",
      clientSecret: randomUUID(),
      refreshToken: newRefreshToken(sellerId),
      via,
      ...(environment === "test" && { environment }),
    },
  }),
  sellerIdOf,
  unknownSeller: answerStranger,
  error: (_call, status, message) => failure(status, CODES_BY_STATUS[status] ?? 1000, message),
  throttled,
  open,
};
