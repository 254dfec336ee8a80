// Writes by calls: one ad each, answered at once.
import { isDeepStrictEqual } from "node:util";

import {
  asWriteFault,
  clip,
  CONFIRMED,
  type ContentWrite,
  type ContentWriter,
  isRefusal,
  parseReply,
  planWrites,
  type Price,
  type PriceWrite,
  type PriceWriter,
  refuse,
  refusedError,
  rejected,
  type Send,
  type StockWrite,
  type StockWriter,
  tryParseReply,
  unknownError,
  unknownOutcome,
  Unreadable,
  type Verdict,
  type Write,
  writeEach,
  type Writer,
} from "@shelfsync/ports";
import { z } from "zod";

import {
  type Ad,
  type AdBody,
  adSchema,
  type NamedAd,
  namedAdSchema,
  readable,
  requestBodyOf,
  stockAdSchema,
  unreadableAd,
} from "./ad";
import { AdFinder } from "./ad-finder";
import { type Api, beforeWriting } from "./api";
import { categoryProblem } from "./categories";
import { differingFields, fieldsOf, photoProblem, withFields } from "./fields";
import { CALL_LIMIT } from "./limits";
import { type Address, addressOf } from "./offer-id";
import { comparePrice, priceOf, priceProblem, priceRules, withPrice } from "./prices";
import { isTakenDown, quantityProblem, showsQuantity, statusProblem, wishBehind, wishFor } from "./status";

const notApplied = (what: string): Verdict =>
  unknownOutcome("not-applied", `Marktplaats answered with an ad that has another ${what}`);

/** For a write after which the ad is not in the status asked for. */
function otherStatus(status: string): Verdict {
  const problem = statusProblem(status);
  if (!problem) return notApplied(`status, ${status}`);
  return { status: isTakenDown(status) ? "rejected" : "unknown", ...problem };
}

function oneByOne<W extends Write>(writeOne: (write: W, send: Send) => Promise<Verdict>): Writer<W> {
  return {
    limits: [CALL_LIMIT],
    maxItems: 1,
    concurrency: 4,
    itemIntervalMs: 0,
    lateApplyMs: 120_000,
    overdueAfterMs: 15 * 60_000,
    pick: (candidates) => candidates.slice(0, 1),
    write: (batch, send) => writeEach(batch, (write) => writeOne(write, send)),
  };
}

function addressFor(offerId: string): Address {
  const address = addressOf(offerId);
  if (address) return address;
  throw refusedError("invalid-offer-id", "An offer id is a vendor id, or ad: and the ad's number");
}

async function existing<Part extends NamedAd>(finder: AdFinder<Part>, address: Address): Promise<Part> {
  const ad = readable(await beforeWriting(finder.one(address)));
  if (!ad) throw refusedError("1004", "Marktplaats has no such ad");
  return ad;
}

export function createStockWriter(api: Api): StockWriter {
  const finder = new AdFinder(api, namedAdSchema);

  /** The write has left, so no fault of this read may say that nothing was applied. */
  async function statusAfterWrite(adId: string): Promise<string | undefined> {
    const ad = await finder.one({ adId }).catch((error: unknown) => {
      const { code, message } = asWriteFault(error);
      throw unknownError(code, message);
    });
    return ad instanceof Unreadable ? undefined : ad?.status;
  }

  async function setStatus({ offerId, quantity }: StockWrite, send: Send): Promise<Verdict> {
    refuse(quantityProblem(quantity));
    const address = addressFor(offerId);
    const adId = finder.knownId(address) ?? (await existing(finder, address)).id;
    try {
      const path = `/ad/${adId}/status/${wishFor(quantity)}`;
      const reply = await api.request({ method: "PUT", path, media: "ad-v5" }, send);
      // The reply's body is not documented. A proxy's page is a fault, and JSON that is not the ad proves nothing.
      parseReply(z.json(), reply);
      const shown = tryParseReply(stockAdSchema, reply);
      const status = shown?.id === adId ? shown.status : await statusAfterWrite(adId);
      if (status === undefined)
        return unknownOutcome("no-status", "Marktplaats does not tell the ad's status");
      if (!showsQuantity(status, quantity)) return otherStatus(status);
      return isTakenDown(status) ? { status: "confirmed", code: status } : CONFIRMED;
    } catch (error) {
      if (quantity > 0 || !isRefusal(error)) throw error;
      // An ad that was taken down need not be paused.
      const { status } = await existing(finder, address);
      if (isTakenDown(status)) return { status: "confirmed", code: status };
      throw error;
    }
  }

  return { ...oneByOne(setStatus), maxQuantity: 1 };
}

/** Reads the ad and puts it back whole. `judge` gets the ad that Marktplaats answers with. */
async function rewrite(
  api: Api,
  { target, stock }: Write,
  send: Send,
  edit: (ad: AdBody) => Promise<AdBody>,
  judge: (after: Ad, before: Ad) => Verdict,
): Promise<Verdict> {
  const finder = new AdFinder(api, adSchema);
  const ad = await existing(finder, addressFor(target));
  const found = wishBehind(ad.status);
  // An update would lift a suspension, which is for the seller to do, after mending its cause.
  if (found === undefined)
    return rejected(clip(ad.status), `The ad is ${clip(ad.status)}, and is left as it is`);
  const status = stock === undefined ? found : wishFor(stock);
  const body = requestBodyOf({ ...(await edit(ad)), status });
  const after = finder.adIn(
    await api.request({ method: "PUT", path: `/ad/${ad.id}`, media: "ad-v5", body }, send),
  );
  if (after instanceof Unreadable) return { status: "unknown", ...unreadableAd(after) };
  return wishBehind(after.status) === status ? judge(after, ad) : otherStatus(after.status);
}

export function createPriceWriter(api: Api): PriceWriter {
  async function setPrice(write: PriceWrite, send: Send): Promise<Verdict> {
    refuse(priceProblem(write));
    let planned: Price = write;
    const edit = async (ad: AdBody): Promise<AdBody> => {
      const plans = await planWrites(api.connection.priceMemory, priceRules.keep, [write], () => priceOf(ad));
      planned = plans.get(write.target) ?? write;
      return withPrice(ad, planned);
    };
    const judge = (ad: Ad): Verdict => {
      const outcome = comparePrice(ad, planned);
      if (outcome === "differs") return notApplied("price");
      return outcome === "same" ? CONFIRMED : { status: "confirmed", code: outcome };
    };
    return rewrite(api, write, send, edit, judge);
  }

  return { ...oneByOne(setPrice), coupled: true, writesPerHour: null, callsPerBatch: 2 };
}

export function createContentWriter(api: Api): ContentWriter {
  function setContent(write: ContentWrite, send: Send): Promise<Verdict> {
    const { fields } = write;
    const edit = async (ad: AdBody): Promise<AdBody> => {
      refuse(await beforeWriting(categoryProblem(api, ad.categoryId, fields)));
      return withFields(ad, fields);
    };
    // Marktplaats may tidy what it takes, so only an ad in which nothing moved counts as unwritten.
    const judge = (ad: Ad, before: Ad): Verdict => {
      const problem = photoProblem(ad, fields);
      if (problem) return { status: "rejected", ...problem };
      const differing = differingFields(ad, fields, "api");
      if (differing.length === 0) return CONFIRMED;
      const hasMoved = !isDeepStrictEqual(fieldsOf(before, fields, "api"), fieldsOf(ad, fields, "api"));
      return hasMoved ? { status: "confirmed", code: "altered" } : notApplied(differing.join(", "));
    };
    return rewrite(api, write, send, edit, judge);
  }

  return { ...oneByOne(setContent), coupled: true };
}
