import type {
  ContentWrite,
  ContentWriter,
  OfferFeed,
  PriceWrite,
  PriceWriter,
  StockWrite,
  StockWriter,
  Verdict,
} from "@shelfsync/ports";

import { type Ad, adSchema, type PricedAd, pricedAdSchema, type StockAd, stockAdSchema } from "./ad";
import type { Api } from "./api";
import { categoryProblem, knownCategoryProblem } from "./categories";
import { announce } from "./feed-config";
import { contentCells, renderFeed } from "./feed-row";
import { feedWriter } from "./feed-writer";
import { differingFields, photoProblem } from "./fields";
import { unsettled } from "./imports";
import { comparePrice, CROSSED_OUT_IGNORED, priceProblem } from "./prices";
import { refuse } from "./refusals";
import { quantityProblem, showsQuantity, STATES, statusProblem, wishFor } from "./status";

const confirmedIf = (holds: boolean): Verdict | undefined => (holds ? { status: "confirmed" } : undefined);

export const createOfferFeed = (api: Api): OfferFeed => ({
  contentType: "text/tab-separated-values; charset=utf-8",
  render: renderFeed,
  announce: (url, send) => announce(api, url, send),
});

export const createFeedStockWriter = (api: Api): StockWriter => ({
  ...feedWriter<StockWrite, StockAd>(api, {
    kind: "stock",
    adSchema: stockAdSchema,
    offerIdOf: ({ offerId }) => offerId,
    valueOf: ({ quantity }) => wishFor(quantity),
    check: ({ quantity }) => refuse(quantityProblem(quantity)),
    confirm({ status }, { quantity }) {
      const problem = STATES.ad.has(status) ? undefined : statusProblem(status);
      return problem ? unsettled(problem) : confirmedIf(showsQuantity(status, quantity));
    },
  }),
  maxQuantity: 1,
});

export const createFeedPriceWriter = (api: Api): PriceWriter => ({
  ...feedWriter<PriceWrite, PricedAd>(api, {
    kind: "price",
    adSchema: pricedAdSchema,
    offerIdOf: ({ target }) => target,
    valueOf: ({ priceMinor, crossedOutMinor }) => [priceMinor, crossedOutMinor],
    check: (write) => refuse(priceProblem(write)),
    confirm(ad, write, imported) {
      const outcome = comparePrice(ad, write);
      if (outcome === CROSSED_OUT_IGNORED && imported) return { status: "confirmed", code: outcome };
      return confirmedIf(outcome === "same");
    },
  }),
  writesPerHour: null,
  callsPerBatch: 0,
});

// A row that fails takes the ad's status and price down with it, so content is checked as early as can be.
export const createFeedContentWriter = (api: Api): ContentWriter =>
  feedWriter<ContentWrite, Ad>(api, {
    kind: "content",
    adSchema,
    offerIdOf: ({ target }) => target,
    valueOf: ({ fields }) => Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)),
    async check({ fields }) {
      contentCells(fields);
      refuse(await knownCategoryProblem(api, fields.category ?? "", fields));
    },
    checkLater: ({ fields }) => categoryProblem(api, fields.category ?? "", fields),
    confirm(ad, { fields }) {
      // A rejection would take the content out of the feed, and a feed with a row missing is withheld.
      const problem = photoProblem(ad, fields);
      return problem ? unsettled(problem) : confirmedIf(differingFields(ad, fields, "feed").length === 0);
    },
  });
