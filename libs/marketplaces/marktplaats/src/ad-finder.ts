import { type List, listOf, parseReply, unlessMissing, Unreadable, type VendorReply } from "@shelfsync/ports";
import { chunk } from "es-toolkit";
import { z } from "zod";

import type { NamedAd } from "./ad";
import { type Api, type Call, everyPage, nextPageToken } from "./api";
import { PAGE_ITEMS } from "./limits";
import { type Address, addressOf, folded } from "./offer-id";
import { isDeleted } from "./status";

/** So many ads are asked for one by one, however small the account. */
const FEW_ADS = 5;
const INACTIVE_STATUSES = "PAUSED,BUDGET_REACHED,DAILY_BUDGET_REACHED,SUSPENDED_BY_CS";

export const pathOf = (address: Address): string =>
  "adId" in address ? `/ad/${address.adId}` : `/ad/byVendor/${encodeURIComponent(address.vendorId)}`;

/** Finds ads by offer id, and reads the part of them that `schema` names. Only their numbers, which never change, are remembered. */
export class AdFinder<Ad extends NamedAd> {
  private readonly idsByVendorId = new Map<string, string>();
  private readonly pageSchema: z.ZodType<{ ads: List<Ad>; nextPageToken?: string }>;
  private readonly singleSchema: z.ZodType<List<Ad>>;

  constructor(
    private readonly api: Api,
    schema: z.ZodType<Ad>,
  ) {
    const ads = listOf(schema);
    this.pageSchema = z.object({ ads, nextPageToken });
    // As a list of one, so that an odd ad is reported like any other.
    this.singleSchema = z
      .looseObject({})
      .transform((ad): unknown => [ad])
      .pipe(ads);
  }

  page(query: Call["query"]): Promise<{ ads: List<Ad>; nextPageToken?: string }> {
    return this.api.get("/ad", "ad.list-v5", this.pageSchema, query);
  }

  /** Every ad that is not deleted, once. */
  async *pages(filter: Call["query"] = {}): AsyncGenerator<List<Ad>> {
    const seen = new Set<string>();
    let sawPaused = false;
    // Older guides say that a list with no status leaves out paused ads, and the filter cannot name them all.
    for (const query of [filter, { ...filter, status: INACTIVE_STATUSES }]) {
      for await (const { ads } of everyPage((paging) => this.page({ ...query, ...paging }))) {
        const items = ads.items.filter((ad) => !seen.has(ad.id) && !isDeleted(ad.status));
        for (const ad of items) seen.add(this.remember(ad).id);
        sawPaused ||= ads.items.some((ad) => ad.status === "PAUSED");
        yield { ...ads, items };
      }
      if (sawPaused) return;
    }
  }

  /** The ad that a reply consists of. */
  adIn(reply: VendorReply): Ad | Unreadable {
    const { items, unreadable } = parseReply(this.singleSchema, reply);
    return items[0] ? this.remember(items[0]) : (unreadable[0] as Unreadable);
  }

  /** Deleted or not. */
  async one(address: Address): Promise<Ad | Unreadable | undefined> {
    const reply = await this.api
      .request({ method: "GET", path: pathOf(address), media: "ad-v5" })
      .catch(unlessMissing);
    return reply && this.adIn(reply);
  }

  knownId(address: Address): string | undefined {
    return "adId" in address ? address.adId : this.idsByVendorId.get(folded(address.vendorId));
  }

  /** By offer id. Ads that are deleted or do not exist are left out. */
  async many(offerIds: readonly string[]): Promise<Map<string, Ad | Unreadable>> {
    const wanted = [...new Set(offerIds)].flatMap((offerId) => {
      const address = addressOf(offerId);
      return address ? [{ offerId, address }] : [];
    });
    const { listed, isComplete } = await this.listed(wanted.map(({ address }) => address));
    const found = new Map<string, Ad | Unreadable>();
    for (const { offerId, address } of wanted) {
      const ad =
        listed.get(this.knownId(address) ?? "") ?? (isComplete ? undefined : await this.one(address));
      if (ad && (ad instanceof Unreadable || !isDeleted(ad.status))) found.set(offerId, ad);
    }
    return found;
  }

  /** Those that lists can give, by id. `isComplete` says that the others do not exist. */
  private async listed(
    wanted: readonly Address[],
  ): Promise<{ listed: Map<string, Ad>; isComplete: boolean }> {
    const listed = new Map<string, Ad>();
    const knownIds = (): Set<string> => new Set(wanted.flatMap((address) => this.knownId(address) ?? []));

    // The list cannot be filtered by vendor id, so it is read whole where that costs fewer calls.
    const unknown = wanted.filter((address) => this.knownId(address) === undefined);
    if (unknown.length > Math.max(FEW_ADS, this.idsByVendorId.size / PAGE_ITEMS)) {
      let isComplete = true;
      for await (const { items, unreadable } of this.pages()) {
        const ids = knownIds();
        for (const ad of items) if (ids.has(ad.id)) listed.set(ad.id, ad);
        isComplete &&= unreadable.length === 0;
      }
      return { listed, isComplete };
    }
    const ids = [...knownIds()];
    for (const adIds of ids.length > 1 ? chunk(ids, PAGE_ITEMS) : []) {
      for await (const { items } of this.pages({ adIds: adIds.join(",") })) {
        for (const ad of items) listed.set(ad.id, ad);
        if (adIds.every((id) => listed.has(id))) break;
      }
    }
    return { listed, isComplete: false };
  }

  private remember(ad: Ad): Ad {
    if (ad.vendorId) this.idsByVendorId.set(folded(ad.vendorId), ad.id);
    return ad;
  }
}
