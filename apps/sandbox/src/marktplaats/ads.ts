// An ad is an offer of the core with a body. Any quantity there means that the seller wants the ad
// shown, and an archived offer is a deleted ad.
import { ControlError } from "../core/control-error";
import { newOffer, type Offer, type PortalEdit, totalOf } from "../core/offers";
import { SortedIndex } from "../core/sorted-index";
import type { Table } from "../core/store";
import { type AdInput, isVendorId, parseAd, type UserStatus } from "./ad-input";
import { DEFAULT_CATEGORY_ID, leafWithId } from "./categories";
import type { Hold, MarktplaatsAccount, Traits } from "./settings";
import { type Id, Invalid, keyIn, newId } from "./wire";

export interface Ad {
  /** The key of its offer. */
  readonly id: number;
  /** What the API calls it, if not `id`. */
  readonly publicId?: Id;
  readonly createdMs: number;
  updatedMs: number;
  body: Omit<AdInput, "status">;
  hold?: Hold;
  /** The row that the last import applied, if the ad was in it. */
  feedRow?: string;
}

export const publicIdOf = (ad: Ad): Id => ad.publicId ?? ad.id;

export const SELLER_POSTCODE = "1011AB";

/** An update of the whole ad lifts a suspension. */
export const updated = (ad: Ad): Ad => (ad.hold === "SUSPENDED_BY_CS" ? { ...ad, hold: undefined } : ad);

export class Ads {
  readonly byId = new SortedIndex<Ad>((ad) => [ad.id, 0]);
  private readonly byVendorId = new Map<string, Ad>();
  private readonly table: Table<Ad>;

  constructor(private readonly account: MarktplaatsAccount) {
    this.table = account.table("ads");
    for (const ad of this.table.rows.values()) this.index(ad);
  }

  withId(id: number): Ad | undefined {
    return this.table.rows.get(id);
  }

  withPublicId(id = ""): Ad | undefined {
    const ad = this.withId(keyIn(id));
    return ad && String(publicIdOf(ad)) === id ? ad : undefined;
  }

  withVendorId(vendorId: string): Ad | undefined {
    return this.byVendorId.get(vendorId.toLowerCase());
  }

  offerOf(ad: Ad): Offer {
    const offer = this.account.offers.byKey(ad.id);
    if (!offer) throw new Error(`ad ${ad.id} has no offer`);
    return offer;
  }

  wishOf(ad: Ad): UserStatus {
    const offer = this.offerOf(ad);
    if (offer.archived) return "DELETED";
    return totalOf(offer, "quantity") > 0 ? "ACTIVE" : "PAUSED";
  }

  /** Customer service overrules the seller; a spent budget only holds back an ad that would show. */
  statusOf(ad: Ad, wish = this.wishOf(ad)): UserStatus | Hold {
    return ad.hold && (wish === "ACTIVE" || ad.hold.endsWith("_BY_CS")) ? ad.hold : wish;
  }

  checkStatus(ad: Ad, status: UserStatus): void {
    const wish = this.wishOf(ad);
    const isLocked = ad.hold === "DELETED_BY_CS" || (ad.hold === "SUSPENDED_BY_CS" && status === "ACTIVE");
    if (wish === "DELETED" || isLocked) throw new Invalid(2017, `The ad is ${this.statusOf(ad)}`, "status");
    if (wish === status) return;
    refuseWith(this.offerOf(ad).refuseStock);
    this.checkRoom(ad.body.categoryId, status);
  }

  /** Throws unless the input may replace the ad or, without one, become a new ad. */
  check(ad: Ad | undefined, input: AdInput): void {
    const { vendorId, categoryId, status } = input;
    const known = ad?.body.vendorId;
    if (known !== undefined && known.toLowerCase() !== vendorId?.toLowerCase())
      throw new Invalid(2024, "A vendorId can be set only once", "vendorId");
    if (known === undefined && vendorId !== undefined && this.withVendorId(vendorId))
      throw new Invalid(2025, "Another ad has this vendorId", "vendorId");
    if (!ad) {
      if (leafWithId(categoryId).status !== "ACTIVE")
        throw new Invalid(2022, "The category takes no new ads", "categoryId");
      this.checkRoom(categoryId, status);
      return;
    }
    if (categoryId !== ad.body.categoryId) throw new Invalid(2012, "An ad keeps its category", "categoryId");
    this.checkStatus(updated(ad), status);
    if (input.price.amountCents !== ad.body.price.amountCents) refuseWith(this.offerOf(ad).refusePrice);
  }

  /** What the ad would hold after this input. */
  bodyAfter(ad: Ad | undefined, input: AdInput): Ad["body"] {
    const body: Ad["body"] & { status?: UserStatus } = structuredClone(input);
    delete body.status;
    if (!this.account.behaviour.discounts) delete body.price.originalAmountCents;
    return { ...body, vendorId: ad?.body.vendorId ?? body.vendorId };
  }

  create(input: AdInput, atMs: number): Ad {
    const { offers, nextKey } = this.account;
    const id = nextKey();
    const name = input.vendorId ?? "";
    const sku = name === "" || offers.bySku.has(name) ? `${name}#${id}` : name;
    const priceMinor = input.price.amountCents ?? 0;
    offers.save(newOffer(id, sku, priceMinor, String(id)));
    const body = this.bodyAfter(undefined, input);
    const ad = { id, publicId: newId(this.account, id), createdMs: atMs, updatedMs: atMs, body };
    this.setStatus(ad, input.status, atMs);
    return ad;
  }

  replace(ad: Ad, input: AdInput, atMs: number): void {
    const offer = this.offerOf(ad);
    const priceMinor = input.price.amountCents ?? 0;
    ad.body = this.bodyAfter(ad, input);
    ad.hold = updated(ad).hold;
    if (priceMinor !== offer.priceMinor) this.account.offers.setPrice(offer, priceMinor, "api", atMs);
    this.setStatus(ad, input.status, atMs);
  }

  setStatus(ad: Ad, status: UserStatus, atMs: number): void {
    const { offers, row } = this.account;
    const offer = this.offerOf(ad);
    if (status !== this.wishOf(ad)) {
      for (const [index, { id }] of row.locations.entries())
        offers.setQuantity(offer, id, Number(index === 0 && status === "ACTIVE"), "api", atMs);
      if (status === "DELETED") offers.save(offer, { archived: true });
    }
    ad.updatedMs = atMs;
    this.save(ad);
  }

  editInPortal(offer: Offer, edit: Traits & PortalEdit): void {
    const { offers, now } = this.account;
    const ad = this.withId(offer.key) ?? this.madeInPortal(offer, edit);
    if (edit.ad) ad.body = this.bodyAfter(ad, typedInPortal({ ...ad.body, ...edit.ad, status: "ACTIVE" }));
    const { price } = ad.body;
    offers.editInPortal(offer, edit);
    if (edit.priceMinor !== undefined)
      Object.assign(price, { priceType: "FIXED_PRICE", amountCents: edit.priceMinor });
    if (edit.originalPriceMinor !== undefined)
      price.originalAmountCents = edit.originalPriceMinor ?? undefined;
    if ((price.originalAmountCents ?? 0) <= offer.priceMinor) delete price.originalAmountCents;
    if (edit.hold !== undefined) ad.hold = edit.hold ?? undefined;
    ad.body.title = edit.title ?? ad.body.title;
    ad.updatedMs = now();
    this.save(ad);
  }

  save(ad: Ad): void {
    this.table.put(ad.id, ad);
    this.index(ad);
  }

  private madeInPortal(offer: Offer, { vendorId = offer.sku, categoryId }: Traits): Ad {
    const { row, now } = this.account;
    const isFree = vendorId !== null && isVendorId(vendorId) && !this.withVendorId(vendorId);
    const body: Ad["body"] = {
      vendorId: isFree ? vendorId : undefined,
      title: `Advertentie ${offer.key}`,
      description: "<p>Met de hand gemaakt in het portaal.</p>",
      categoryId: categoryId ?? DEFAULT_CATEGORY_ID,
      price: { priceType: "FIXED_PRICE", amountCents: offer.priceMinor },
      salutation: "COMPANY",
      sellerName: row.name.slice(0, 60),
      postcode: SELLER_POSTCODE,
      shippingOptions: [{ type: "SHIP", costCents: 495, time: "2d-5d" }],
      bidMicros: "50000",
      budgets: { daily: { limitMicros: "10000000" }, total: { limitMicros: "50000000" } },
      links: { url: `https://shop.example/${offer.key}` },
      images: [{ src: `https://shop.example/${offer.key}.jpg` }],
      attributes: [{ key: "Conditie", label: "Conditie", locale: "nl", type: "STRING", value: "Nieuw" }],
    };
    const id = offer.key;
    return { id, publicId: newId(this.account, id), createdMs: now(), updatedMs: now(), body };
  }

  private checkRoom(categoryId: number, status: UserStatus): void {
    const [, most] = leafWithId(categoryId).ranges.activeAds;
    if (status !== "ACTIVE" || this.table.rows.size < most) return;
    const active = [...this.table.rows.values()].filter(
      (ad) => ad.body.categoryId === categoryId && this.wishOf(ad) === "ACTIVE",
    );
    if (active.length >= most) throw new Invalid(2011, "The category has no room for another active ad");
  }

  private index(ad: Ad): void {
    this.byId.update(ad);
    if (ad.body.vendorId !== undefined) this.byVendorId.set(ad.body.vendorId.toLowerCase(), ad);
  }
}

function typedInPortal(body: object): AdInput {
  try {
    return parseAd(body);
  } catch (error) {
    throw error instanceof Invalid ? new ControlError(400, error.words) : error;
  }
}

function refuseWith(code: string | undefined): void {
  if (code !== undefined) throw new Invalid(Number(code) || 2001, `The ad was refused: ${code}`);
}
