// A writer for an account whose feed Marktplaats fetches. Only the ad itself confirms a value. An import
// is blamed for one only if it began after we first saw the value pending, and so must have fetched it.
// That is judged by import ids rather than by clocks, and noted in the cache, which all processes share.
import { createHash } from "node:crypto";

import {
  type AnyVerdict,
  byTarget,
  CONFIRMED,
  type ContentWrite,
  type ContentWriter,
  DAY_MS,
  HOUR_MS,
  mapInBatches,
  MINUTE_MS,
  openReadBack,
  type PriceWrite,
  type PriceWriter,
  type Problem,
  readCache,
  refuse,
  type StockWrite,
  type StockWriter,
  Unreadable,
  type Verdict,
  type Verdicts,
  type Write,
  writeEach,
  type Writer,
} from "@shelfsync/ports";
import { z } from "zod";

import {
  type Ad,
  adSchema,
  BLANK_AD,
  type NamedAd,
  type PricedAd,
  pricedAdSchema,
  type StockAd,
  stockAdSchema,
  unreadableAd,
} from "./ad";
import { AdFinder } from "./ad-finder";
import type { Api } from "./api";
import { categoryProblem, knownCategoryProblem } from "./categories";
import { explainer, importProblem, readImports, unsettled } from "./feed-imports";
import { feedVendorId, rowOf } from "./feed-row";
import { categoryChange, differingFields, newAdProblem, photoProblem, withFields } from "./fields";
import { CROSSED_OUT_IGNORED, priceOf, priceProblem, priceRules } from "./prices";
import { quantityProblem, showsQuantity, STATES, statusProblem, wishFor } from "./status";

const TICKET = "feed";
const MAX_ITEMS = 500;
const DEADLINE_MS = 3 * DAY_MS;
/** A day until the next import, and time for that to run. */
const OVERDUE_MS = 30 * HOUR_MS;
const CACHE_CALLS_AT_ONCE = 4;

interface FeedValue<W extends Write, Ad> {
  readonly kind: string;
  /** The part of an ad that shows the value. */
  readonly adSchema: z.ZodType<Ad>;
  offerIdOf(write: W): string;
  /** JSON of what the row holds for this write. */
  valueOf(write: W): unknown;
  /** Throws a refusal if a row cannot hold the value. Makes no request. */
  check(write: W): void | Promise<void>;
  /** A check that needs a request, made once the value is pending. */
  checkLater?(write: W, ad: Ad | undefined): Promise<Problem | undefined>;
  /** `imported` says that an import which had the value has finished. Undefined if the ad differs. */
  confirm(ad: Ad, write: W, imported: boolean): AnyVerdict | undefined | Promise<AnyVerdict | undefined>;
}

const noteSchema = z.object({
  hash: z.string(),
  /** The newest import when the value was first seen. */
  importId: z.string().nullable(),
  /** The ad has been read since that import finished, and differed. */
  compared: z.boolean(),
});
type Note = z.infer<typeof noteSchema>;

const noteKey = (kind: string, target: string): string => `pending/${kind}/${target}`;

/** Makes the next check of this target's value start afresh, by reading its ad. */
export const forgetPending = (api: Api, kind: string, target: string): Promise<void> =>
  api.connection.cache.set(noteKey(kind, target), null, 0);

function feedWriter<W extends Write, Ad extends NamedAd>(api: Api, value: FeedValue<W, Ad>): Writer<W> {
  const { cache } = api.connection;
  const finder = new AdFinder(api, value.adSchema);
  const keyOf = (write: W): string => noteKey(value.kind, write.target);
  const keep = (write: W, note: Note): Promise<void> => cache.set(keyOf(write), note, DEADLINE_MS);

  async function noteOn(write: W, importId: string | null): Promise<Note> {
    const hash = createHash("sha256")
      .update(JSON.stringify(value.valueOf(write)))
      .digest("base64");
    const stored = await readCache(api.connection, keyOf(write), noteSchema);
    if (stored?.hash === hash) return stored;
    const note = { hash, importId, compared: false };
    await keep(write, note);
    return note;
  }

  async function settle(_ticket: string, writes: readonly W[]): Promise<Verdicts> {
    const verdicts = new Map<string, AnyVerdict>();
    const imports = await readImports(api);
    const doubt = importProblem(imports);
    if (doubt) return byTarget(writes, () => unsettled(doubt));
    const [newest] = imports.items;
    const state = newest && STATES.import.get(newest.status);
    const importId = newest?.id ?? null;
    const noted = await mapInBatches(writes, CACHE_CALLS_AT_ONCE, async (write) => ({
      write,
      note: await noteOn(write, importId),
    }));
    // An import under way may yet overwrite what an ad shows now.
    if (state === "under-way") return verdicts;

    const due = noted.filter(({ note }) => !note.compared || note.importId !== importId);
    const ads = await finder.many(due.map(({ write }) => value.offerIdOf(write)));
    let explain: Awaited<ReturnType<typeof explainer>> | undefined;
    for (const { write, note } of due) {
      const offerId = value.offerIdOf(write);
      const ad = ads.get(offerId);
      const later = note.importId === importId ? undefined : newest;
      let verdict =
        ad instanceof Unreadable
          ? unsettled(unreadableAd(ad))
          : ad && (await value.confirm(ad, write, later !== undefined && state === "applied"));
      if (!verdict && later) verdict = (explain ??= await explainer(api, later))(feedVendorId(offerId));
      const problem = verdict || ad instanceof Unreadable ? undefined : await value.checkLater?.(write, ad);
      if (problem) verdict = { status: "rejected", ...problem };
      if (verdict) verdicts.set(write.target, verdict);
      else await keep(write, { ...note, compared: true });
    }
    return verdicts;
  }

  async function accept(write: W): Promise<AnyVerdict> {
    feedVendorId(value.offerIdOf(write));
    await value.check(write);
    // The same value may have been pending before, with another in the feed since.
    await forgetPending(api, value.kind, write.target);
    return { status: "pending", ticket: TICKET };
  }

  return {
    limits: [],
    maxItems: MAX_ITEMS,
    itemIntervalMs: 0,
    lateApplyMs: 0,
    overdueAfterMs: OVERDUE_MS,
    tickets: { intervalMs: 5 * MINUTE_MS, deadlineMs: DEADLINE_MS, blocks: "nothing", settle },
    pick: (candidates) => candidates.slice(0, MAX_ITEMS),
    async write(batch) {
      const parts = await mapInBatches(batch, CACHE_CALLS_AT_ONCE, (write) => writeEach([write], accept));
      return new Map(parts.flatMap((part) => [...part]));
    },
  };
}

const confirmedIf = (holds: boolean): Verdict | undefined => (holds ? CONFIRMED : undefined);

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
      if (showsAll(write, shown)) return CONFIRMED;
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
