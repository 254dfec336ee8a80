// The file: every ad as it is now, with the catalog's values laid over it. Pure.
// Marktplaats pauses an ad that the file lacks and leaves the rest of it alone, so only an ad that is to stay on sale needs a row.
import {
  type FeedFile,
  type FeedGap,
  type FeedOffer,
  type Problem,
  refuse,
  refusedError,
  Unreadable,
  VendorError,
} from "@shelfsync/ports";

import { type Ad, type AdBody, BLANK_AD, type NamedAd, namedAdSchema, unreadableAd } from "./ad";
import { feedVendorId, HEADER, lostInRow, rowOf } from "./feed-row";
import { categoryChange, newAdProblem, withFields } from "./fields";
import { addressOf, folded, offerOf } from "./offer-id";
import { priceProblem, withPrice } from "./prices";
import { isTakenDown, quantityProblem, statusProblem, wishBehind, wishFor } from "./status";

export interface LiveAccount {
  /** All that are not deleted. */
  readonly ads: readonly (Ad | Unreadable)[];
  /** Where rows land. Undefined if Marktplaats does not say. */
  readonly defaultCampaignId: string | undefined;
}

type Values = Omit<FeedOffer, "offerId">;

const NO_COLUMN: FeedGap = {
  offerId: "",
  code: "no-column",
  message:
    "A feed has no column for an ad's postcode, so Marktplaats may put the account's in its place. " +
    "Columns of a former feed that no ad shows, such as gtin and micro tip, cannot be read and are not carried",
  withholds: false,
};

const nameOf = (ad: Ad | Unreadable): NamedAd | undefined =>
  ad instanceof Unreadable ? namedAdSchema.safeParse(ad.raw).data : ad;

function offerIdOf(ad: Ad | Unreadable): string {
  const name = nameOf(ad);
  return name ? offerOf(name).offerId : "ad:?";
}

function keyOf(offerId: string): string {
  const address = addressOf(offerId);
  return address && "vendorId" in address ? `vendor:${folded(address.vendorId)}` : offerId;
}

/** Finds an offer's ad among these. */
export function indexAds(ads: LiveAccount["ads"]): (offerId: string) => Ad | Unreadable | undefined {
  const byKey = new Map(ads.map((ad) => [keyOf(offerIdOf(ad)), ad]));
  return (offerId) => byKey.get(keyOf(offerId));
}

function attempt(write: () => string): string | Problem {
  try {
    return write();
  } catch (error) {
    if (error instanceof VendorError) return { code: error.code, message: error.message };
    throw error;
  }
}

function rowWith(ad: AdBody, { quantity, price, fields = {} }: Values): string {
  refuse(quantityProblem(quantity ?? 0) ?? (price && priceProblem(price)));
  const status = quantity === undefined ? wishBehind(ad.status) : wishFor(quantity);
  if (!status) refuse(statusProblem(ad.status));
  const body = withFields(price ? withPrice(ad, price) : ad, fields);
  const lost = lostInRow(body);
  if (lost.length > 0) throw refusedError("not-in-feed", `A feed cannot carry ${lost.join(", or ")}`);
  return rowOf({ ...body, status: status ?? "" });
}

function existingRow(ad: Ad, values: Values, campaignId: string | undefined): string | Problem {
  const row = ({ fields }: Values): string => {
    feedVendorId(offerOf(ad).offerId);
    if (ad.campaignId !== undefined && ad.campaignId !== campaignId)
      throw refusedError(
        "not-in-feed",
        `A feed would take the ad out of campaign ${ad.campaignId} and its budget`,
      );
    refuse(categoryChange(ad, fields ?? {}));
    return rowWith(ad, { ...values, fields });
  };
  const whole = attempt(() => row(values));
  // The content's own lane says why it does not fit. The ad's status and price go on without it.
  return typeof whole === "string" ? whole : attempt(() => row({}));
}

function newRow({ offerId, ...values }: FeedOffer): string | Problem {
  return attempt(() => {
    refuse(newAdProblem(values.fields ?? {}, "feed"));
    return rowWith({ ...BLANK_AD, vendorId: feedVendorId(offerId) }, values);
  });
}

export function composeFeed({ ads, defaultCampaignId }: LiveAccount, offers: readonly FeedOffer[]): FeedFile {
  const wanted = Map.groupBy(offers, ({ offerId }) => keyOf(offerId));
  const campaignId = defaultCampaignId ?? ads.find((ad): ad is Ad => !(ad instanceof Unreadable))?.campaignId;
  const rows = new Map<string, string>();
  const gaps = new Map<string, FeedGap>();

  for (const ad of ads) {
    const status = nameOf(ad)?.status;
    // A row would lift a suspension, which is for the seller to do.
    if (isTakenDown(status)) continue;
    const offerId = offerIdOf(ad);
    // Of two listings whose ids differ only in case, the one that has sold out counts.
    const listings = wanted.get(keyOf(offerId));
    const values: Values | undefined = listings?.find(({ quantity }) => quantity === 0) ?? listings?.[0];
    const isPaused = status === "PAUSED";
    if (isPaused && !values) continue;
    const row = ad instanceof Unreadable ? unreadableAd(ad) : existingRow(ad, values ?? {}, campaignId);
    const isWanted = values?.quantity === undefined ? !isPaused : values.quantity > 0;
    if (typeof row === "string") rows.set(keyOf(offerId), row);
    else gaps.set(offerId, { ...row, offerId, withholds: isWanted && !isPaused });
  }

  const adOf = indexAds(ads);
  for (const offer of offers.filter(({ offerId }) => !adOf(offerId))) {
    // With no ad to keep, a row that cannot be written harms nothing, and its lanes report it.
    const row = offer.price && offer.fields && newRow(offer);
    if (typeof row === "string") rows.set(keyOf(offer.offerId), row);
  }

  const isWithheld = [...gaps.values()].some(({ withholds }) => withholds);
  return {
    text: isWithheld ? null : `${[HEADER, ...rows.values()].join("\n")}\n`,
    gaps: [...gaps.values(), ...(ads.length > 0 ? [NO_COLUMN] : [])],
  };
}
