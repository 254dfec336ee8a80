import type { Change } from "../core/logs";
import type { Offer, PortalEdit } from "../core/offers";
import { SortedIndex } from "../core/sorted-index";
import type { Table } from "../core/store";
import { MINUTE_MS } from "../core/time";
import type { Traits, WbAccount } from "./settings";

const LOCKED_AFTER_EDIT_MS = 30 * MINUTE_MS;

/** A product, with one offer for each size. Sizes share a price unless `editableSizePrice`. */
export interface Card {
  readonly nmId: number;
  readonly vendorCode: string;
  readonly sizes: { readonly sku: string; readonly name: string }[];
  readonly createdMs: number;
  updatedMs: number;
  /** It still sells, so its offers are never `archived`. */
  binned: boolean;
  /** Until then it takes no stock and no price. */
  lockedUntilMs?: number;
  discountPercent: number;
  editableSizePrice: boolean;
  clearance: boolean;
  quarantined?: CardPrice;
}

interface CardPrice {
  readonly priceMinor: number;
  readonly discountPercent: number;
}

export const discountedMinor = ({ priceMinor, discountPercent }: CardPrice): number =>
  Math.round((priceMinor * (100 - discountPercent)) / 100);

export class Cards {
  readonly byUpdate = new SortedIndex<Card>((card) =>
    card.binned ? undefined : [card.updatedMs, card.nmId],
  );
  readonly bin = new SortedIndex<Card>((card) => (card.binned ? [card.updatedMs, card.nmId] : undefined));
  readonly byId = new SortedIndex<Card>((card) => (card.binned ? undefined : [card.nmId, 0]));
  readonly quarantine = new SortedIndex<Card>((card) => card.quarantined && [card.nmId, 0]);
  private readonly byVendorCode = new Map<string, Card>();
  private readonly bySku = new Map<string, Card>();
  private readonly table: Table<Card>;

  constructor(private readonly account: WbAccount) {
    this.table = account.table("cards");
    for (const card of this.table.rows.values()) this.index(card);
    // State that format 1 stored has binned cards' offers as archived. A binned card's stock still sells.
    for (const offer of Array.from(account.offers.archived.range()))
      account.offers.save(offer, { archived: false });
  }

  isLocked(card: Card): boolean {
    return this.account.now() < (card.lockedUntilMs ?? 0);
  }

  /** A card in the bin has no price. */
  priced(nmId: number): Card | undefined {
    const card = this.table.rows.get(nmId);
    return card?.binned ? undefined : card;
  }

  of(sku: string): Card {
    const card = this.bySku.get(sku);
    if (!card) throw new Error(`the offer ${sku} belongs to no card`);
    return card;
  }

  sizesOf(card: Card): { offer: Offer; name: string }[] {
    return card.sizes.map(({ sku, name }) => ({ offer: this.account.offers.require(sku), name }));
  }

  /** The first size stands for the card. */
  priceOf(card: Card): CardPrice {
    return {
      priceMinor: this.sizesOf(card)[0]?.offer.priceMinor ?? 0,
      discountPercent: card.discountPercent,
    };
  }

  buyerPriceMinor(offer: Offer): number {
    return discountedMinor({
      priceMinor: offer.priceMinor,
      discountPercent: this.of(offer.sku).discountPercent,
    });
  }

  setPrice(card: Card, price: Partial<CardPrice>, cause: Change["cause"], atMs = this.account.now()): void {
    for (const { offer } of this.sizesOf(card)) {
      this.account.offers.setPrice(offer, price.priceMinor ?? offer.priceMinor, cause, atMs);
    }
    card.discountPercent = price.discountPercent ?? card.discountPercent;
    card.quarantined = undefined;
    this.save(card);
  }

  hold(card: Card, price: CardPrice): void {
    card.quarantined = price;
    this.save(card);
    for (const { offer } of this.sizesOf(card)) {
      this.account.offers.save(offer, { quarantinedPriceMinor: price.priceMinor });
    }
  }

  edit(offer: Offer, edit: Traits & PortalEdit): void {
    const { offers, now, row } = this.account;
    const card = this.bySku.get(offer.sku) ?? this.addSize(offer, edit);
    card.discountPercent = edit.discountPercent ?? card.discountPercent;
    card.editableSizePrice = edit.editableSizePrice ?? card.editableSizePrice;
    card.clearance = edit.clearance ?? card.clearance;
    if (edit.archived !== undefined && edit.archived !== card.binned) {
      card.binned = edit.archived;
      card.updatedMs = now();
    }
    if (edit.justEdited !== undefined) {
      card.lockedUntilMs = edit.justEdited ? now() + LOCKED_AFTER_EDIT_MS / row.speed : undefined;
      card.updatedMs = now();
    }
    this.save(card);
    if (edit.priceMinor === undefined) return;
    // WB knows whole roubles only.
    const priceMinor = Math.max(1, Math.round(edit.priceMinor / 100)) * 100;
    if (card.editableSizePrice) offers.setPrice(offer, priceMinor, "portal");
    else this.setPrice(card, { priceMinor }, "portal");
  }

  private addSize(offer: Offer, { card: vendorCode = offer.sku, size }: Traits): Card {
    const nowMs = this.account.now();
    const card = this.byVendorCode.get(vendorCode) ?? {
      nmId: this.account.nextKey(),
      vendorCode,
      sizes: [],
      createdMs: nowMs,
      updatedMs: nowMs,
      binned: false,
      discountPercent: 0,
      editableSizePrice: false,
      clearance: false,
    };
    if (card.sizes.length > 0) {
      this.account.offers.save(offer, { priceMinor: this.priceOf(card).priceMinor });
    }
    card.sizes.push({ sku: offer.sku, name: size ?? String(card.sizes.length) });
    card.updatedMs = nowMs;
    return card;
  }

  private save(card: Card): void {
    this.table.put(card.nmId, card);
    this.index(card);
  }

  private index(card: Card): void {
    this.byVendorCode.set(card.vendorCode, card);
    for (const { sku } of card.sizes) this.bySku.set(sku, card);
    for (const index of [this.byUpdate, this.bin, this.byId, this.quarantine]) index.update(card);
  }
}
