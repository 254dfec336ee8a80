import { type FeedOffer, type OfferFeed, planWrites, Unreadable, VendorError } from "@shelfsync/ports";

import { adSchema, namedAdSchema } from "./ad";
import { AdFinder } from "./ad-finder";
import type { Api } from "./api";
import { createStockWriter } from "./api-writers";
import { composeFeed, indexAds, type LiveAccount } from "./feed-file";
import { announce } from "./feed-imports";
import { forgetPending } from "./feed-writers";
import { addressOf } from "./offer-id";
import { priceOf, priceRules } from "./prices";
import { readCampaigns } from "./readers";
import { isDeleted, showsQuantity } from "./status";

const SPOT_CHECKS = 5;

async function readAccount(api: Api, offers: readonly FeedOffer[]): Promise<LiveAccount> {
  const finder = new AdFinder(api, adSchema);
  const ads: LiveAccount["ads"][number][] = [];
  for await (const { items, unreadable } of finder.pages()) ads.push(...items, ...unreadable);

  // A list that is cut short would pause all that it lacks, so some of the ads that we miss in it are asked for.
  const adOf = indexAds(ads);
  for (const { offerId } of offers.filter((offer) => !adOf(offer.offerId)).slice(0, SPOT_CHECKS)) {
    const address = addressOf(offerId);
    const ad = address && (await finder.one(address));
    if (ad && (ad instanceof Unreadable || !isDeleted(ad.status)))
      throw new VendorError(
        "not-sent",
        "incomplete-list",
        `Marktplaats left ${offerId} out of its list of ads`,
      );
  }
  const campaigns = await readCampaigns(api);
  return { ads, defaultCampaignId: campaigns.find(({ isDefault }) => isDefault)?.id };
}

/** Puts the seller's original prices beside ours, and remembers those that a row displaces. */
async function withWholePrices(
  api: Api,
  { ads }: LiveAccount,
  offers: readonly FeedOffer[],
): Promise<FeedOffer[]> {
  const adOf = indexAds(ads);
  const writes = offers.flatMap(({ offerId, price }) => (price ? { ...price, target: offerId } : []));
  const plans = await planWrites(api.connection.priceMemory, priceRules.keep, writes, (offerId) => {
    const ad = adOf(offerId);
    return ad && !(ad instanceof Unreadable) ? priceOf(ad) : undefined;
  });
  return offers.map((offer) => ({ ...offer, price: plans.get(offer.offerId) }));
}

export function createOfferFeed(api: Api): OfferFeed {
  const [finder, writer] = [new AdFinder(api, namedAdSchema), createStockWriter(api)];
  return {
    contentType: "text/tab-separated-values; charset=utf-8",
    async render(offers) {
      const account = await readAccount(api, offers);
      return composeFeed(account, await withWholePrices(api, account, offers));
    },
    announce: (url, send) => announce(api, url, send),
    async takeOffSale(offers, sendFor) {
      const ads = await finder.many(offers.map(({ offerId }) => offerId));
      const paused: string[] = [];
      for (const offer of offers) {
        const ad = ads.get(offer.offerId);
        if (!ad || (!(ad instanceof Unreadable) && showsQuantity(ad.status ?? "", 0))) continue;
        const write = { ...offer, location: "default", quantity: 0, urgent: true };
        // One ad's fault must not keep the next on sale. Its own value stays pending, and so is seen and tried again.
        const verdicts = await writer.write([write], sendFor(offer)).catch((error: unknown) => {
          if (!(error instanceof VendorError) || error.kind === "account") throw error;
        });
        if (verdicts?.get(offer.target)?.status !== "confirmed") continue;
        paused.push(offer.offerId);
        await forgetPending(api, "stock", offer.target);
      }
      return paused;
    },
  };
}
