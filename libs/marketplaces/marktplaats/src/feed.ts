import {
  type ContentWrite,
  type ContentWriter,
  openReadBack,
  type PriceWrite,
  type PriceWriter,
  type StockWrite,
  type StockWriter,
  type Verdict,
} from "@shelfsync/ports";

import {
  type Ad,
  adSchema,
  BLANK_AD,
  type PricedAd,
  pricedAdSchema,
  type StockAd,
  stockAdSchema,
} from "./ad";
import type { Api } from "./api";
import { categoryProblem, knownCategoryProblem } from "./categories";
import { rowOf } from "./feed-row";
import { feedWriter } from "./feed-writer";
import { categoryChange, differingFields, newAdProblem, photoProblem, withFields } from "./fields";
import { unsettled } from "./imports";
import { CROSSED_OUT_IGNORED, priceOf, priceProblem, priceRules } from "./prices";
import { refuse } from "./refusals";
import { quantityProblem, showsQuantity, STATES, statusProblem, wishFor } from "./status";

const confirmedIf = (holds: boolean): Verdict | undefined => (holds ? { status: "confirmed" } : undefined);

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
    async confirm(ad, write, imported) {
      const shown = priceOf(ad);
      if (shown?.priceMinor !== write.priceMinor) return undefined;
      const showsAll = await openReadBack(api.connection.priceMemory, priceRules.keep, [write]);
      if (showsAll(write, shown)) return { status: "confirmed" };
      const isIgnored = imported && write.crossedOutMinor !== null && shown.crossedOutMinor === null;
      return isIgnored ? { status: "confirmed", code: CROSSED_OUT_IGNORED } : undefined;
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
      rowOf(withFields(BLANK_AD, fields));
      if (fields.category) refuse(await knownCategoryProblem(api, fields.category, fields));
    },
    async checkLater({ fields }, ad) {
      const { category = ad?.categoryId ?? "" } = fields;
      const problem = ad ? categoryChange(ad, fields) : newAdProblem(fields, "feed");
      return problem ?? (await categoryProblem(api, category, fields));
    },
    confirm(ad, { fields }) {
      // A rejection would take the rest of the content out of the feed too.
      const problem = photoProblem(ad, fields);
      return problem ? unsettled(problem) : confirmedIf(differingFields(ad, fields, "feed").length === 0);
    },
  });
