// Checks and applies changes to listings, whether they came by a call or in a feed.
import { z } from "zod";

import { newOffer, type Offer } from "../core/offers";
import { unitsOf } from "../core/order-book";
import type { Listing, Listings } from "./listings";
import { type Entry, type Issue, issue, issuesOf, rulesOf, selectorOf, SUPPLY_SOURCE } from "./product-types";
import type { AmazonAccount, Country } from "./settings";

const STOCK = "fulfillment_availability";
const PRICE = "purchasable_offer";

export const entries = z.array(z.record(z.string(), z.unknown()));
export const patchBody = z.object({
  productType: z.string(),
  patches: z
    .array(
      z.object({
        op: z.enum(["add", "replace", "merge", "delete"]),
        path: z.string().regex(/^\/attributes\/\w+$/),
        value: entries,
      }),
    )
    .min(1),
});
type Patch = z.infer<typeof patchBody>["patches"][number];

export interface Submission extends z.infer<typeof patchBody> {
  readonly sku: string;
  readonly country: Country;
  readonly arrivalKey: number;
  /** A PUT, which starts from an empty page. */
  readonly overwrites?: boolean;
}

const nameOf = (patch: Patch): string => patch.path.replace("/attributes/", "");
export const hasProductData = ({ patches }: z.infer<typeof patchBody>): boolean =>
  patches.some((patch) => ![STOCK, PRICE].includes(nameOf(patch)));

export class Submissions {
  readonly schedule: (submission: Submission, delayMs: number) => void;

  constructor(
    private readonly account: AmazonAccount,
    private readonly listings: Listings,
  ) {
    this.schedule = account.agenda.define("submission", (submission: Submission, atMs) =>
      this.apply(submission, atMs),
    );
  }

  /** The issues for which a submission is refused at once. */
  check(submission: Submission): Issue[] {
    const { sku, country, patches, overwrites, productType } = submission;
    if (!overwrites && !this.listings.find(sku, country))
      return [issue("13013", "sku", "The SKU is not listed")];
    const { mergesPrices, lateRefusals } = this.account.behaviour;
    const rules = rulesOf(this.account, country);
    if (!overwrites && productType === "PRODUCT" && hasProductData(submission))
      return [issue("4000003", "product_type", "Product data needs the product's own type")];
    return patches.flatMap((patch) => {
      const name = nameOf(patch);
      if (patch.op === "merge" && name !== STOCK && !(name === PRICE && mergesPrices))
        return [issue("4000002", name, `${name} cannot be merged`)];
      if (patch.op === "delete") return [];
      const old = this.listings.find(sku, country)?.page.attributes[name] ?? [];
      // What a merge leaves must be valid too. The entries that it names come first.
      const value = this.patched(country, old, patch).slice(0, patch.value.length);
      return [...issuesOf(rules.get(name), name, value), ...(lateRefusals ? [] : this.refusals(sku, name))];
    });
  }

  apply(submission: Submission, atMs: number): void {
    const { sku, country, productType, arrivalKey } = submission;
    const offer = this.account.offers.bySku.get(sku) ?? newOffer(this.account.nextKey(), sku, 0);
    const listing = this.listings.get(sku) ?? { productType, createdMs: atMs, pages: {}, stamps: {} };
    if (submission.overwrites) {
      listing.pages[country] = { attributes: {}, issues: [], updatedMs: atMs };
      this.account.offers.save(offer, { archived: false });
    }
    const page = listing.pages[country];
    if (!page) return;
    for (const patch of submission.patches) {
      const name = nameOf(patch);
      const stamp = name === STOCK ? name : `${country}/${name}`;
      if ((listing.stamps[stamp] ?? 0) > arrivalKey) continue;
      const refusals = this.refusals(sku, name);
      page.issues = [...page.issues.filter((old) => !old.attributeNames.includes(name)), ...refusals];
      if (refusals.length > 0) continue;
      listing.stamps[stamp] = arrivalKey;
      page.updatedMs = atMs;
      page.attributes[name] = this.patched(country, page.attributes[name] ?? [], patch);
      if (page.attributes[name].length === 0) Reflect.deleteProperty(page.attributes, name);
      if (name === STOCK && patch.op !== "delete")
        this.applyStock(offer, listing, patch.value, arrivalKey, atMs);
    }
    this.listings.save(offer, listing, "api", atMs);
  }

  private applyStock(offer: Offer, listing: Listing, sent: Entry[], arrivalKey: number, atMs: number): void {
    const channel = (code: string): Entry | undefined =>
      sent.find((entry) => entry.fulfillment_channel_code === code);
    const atSource = channel(SUPPLY_SOURCE)?.quantity;
    if (typeof atSource === "number") listing.supplySourceQuantity = atSource;
    const quantity = channel("DEFAULT")?.quantity;
    if (typeof quantity !== "number") return;
    listing.alwaysAvailable = false;
    // The worst that is reported: a quantity hands the listing to the seller, unless it had both channels and keeps them.
    if (!listing.besideFba || !channel("AMAZON_EU"))
      Object.assign(listing, { fba: false, besideFba: undefined });
    if (!listing.stuckQuantity) this.setQuantity(offer, quantity, arrivalKey, atMs);
  }

  private patched(country: Country, old: Entry[], patch: Patch): Entry[] {
    const rule = rulesOf(this.account, country).get(nameOf(patch));
    const same = (a: Entry, b: Entry): boolean => selectorOf(rule, a) === selectorOf(rule, b);
    const others = old.filter((entry) => !patch.value.some((sent) => same(entry, sent)));
    if (patch.op === "delete") return others;
    if (patch.op === "merge")
      return [
        ...patch.value.map((sent) => ({ ...old.find((entry) => same(entry, sent)), ...sent })),
        ...others,
      ];
    return this.account.behaviour.replaceDropsOthers ? patch.value : [...patch.value, ...others];
  }

  private setQuantity(offer: Offer, quantity: number, arrivalKey: number, atMs: number): void {
    const { behaviour, orders, offers } = this.account;
    const { id } = this.account.location(undefined);
    let withheld = offers.soldMeanwhile(arrivalKey, offer.sku, id);
    if (behaviour.pendingOrders === "deducted") {
      const pending = (orders.bySku.get(offer.sku) ?? []).filter((part) => part.state === "new");
      withheld = unitsOf(pending, offer.sku);
    }
    offers.setQuantity(offer, id, quantity - withheld, "api", atMs);
  }

  private refusals(sku: string, name: string): Issue[] {
    const offer = this.account.offers.bySku.get(sku);
    const code = { [STOCK]: offer?.refuseStock, [PRICE]: offer?.refusePrice }[name];
    return typeof code === "string" ? [issue(code, name, "The value was refused")] : [];
  }
}
