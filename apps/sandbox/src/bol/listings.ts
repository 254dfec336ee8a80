// What bol keeps about an offer beyond the core's row. The core's quantity is bol's `correctedStock`.
import { isUndefined, omitBy } from "es-toolkit";

import { type Level, levelOf, type Offer } from "../core/offers";
import { SortedIndex } from "../core/sorted-index";
import type { Table } from "../core/store";
import type { BolAccount, Tier, Traits } from "./settings";
import { uuidOf } from "./wire";

interface Terms {
  reference: string;
  fulfilment: "FBR" | "FBB";
  onHold: boolean;
  economicOperatorId: string;
  /** A price above it takes the offer off sale; 0 for none. */
  priceCeilingMinor: number;
  /** Those above quantity 1. */
  tiers: Tier[];
  declines: Record<string, string>;
  condition: { category: string };
  /** Absent for an offer that names none. It sells in both. */
  countries?: string[];
}

interface Listing extends Terms {
  readonly key: number;
  amount: number;
  managedByRetailer: boolean;
  modifiedMs: number;
  /** Orders changes that fall in one millisecond. */
  modifiedKey: number;
}

interface Update {
  readonly key: number;
  readonly arrivalKey: number;
  readonly terms: Partial<Terms>;
  readonly priceMinor?: number;
  readonly stock?: { amount?: number; managedByRetailer?: boolean };
}

export class Listings {
  readonly byChange = new SortedIndex<Listing>((listing) => [listing.modifiedMs, listing.modifiedKey]);
  private readonly table: Table<Listing>;
  private readonly schedule: (update: Update, delayMs: number) => void;
  private readonly levelsBeforeEdit = new Map<number, Level | undefined>();
  private readonly locationId: number;

  constructor(private readonly account: BolAccount) {
    this.table = account.table("listings");
    this.locationId = account.location(undefined).id;
    for (const listing of this.table.rows.values()) this.byChange.update(listing);
    this.schedule = account.agenda.define("offer-update", (update: Update, atMs) => this.apply(update, atMs));
  }

  of(offer: Offer): Listing {
    return (
      this.table.rows.get(offer.key) ?? {
        key: offer.key,
        reference: offer.sku.slice(0, 100),
        fulfilment: "FBR",
        onHold: false,
        economicOperatorId: uuidOf(0),
        priceCeilingMinor: 0,
        tiers: [],
        declines: {},
        condition: { category: "NEW" },
        amount: 0,
        managedByRetailer: true,
        modifiedMs: 0,
        modifiedKey: 0,
      }
    );
  }

  change(offer: Offer, changes: Partial<Listing>, atMs = this.account.now()): void {
    const stamp = { modifiedMs: atMs, modifiedKey: this.account.nextKey() };
    const listing = Object.assign(this.of(offer), omitBy(changes, isUndefined), stamp);
    this.table.put(listing.key, listing);
    this.byChange.update(listing);
  }

  /** The core sets a portal's quantity after this, without telling us. `finishEdit` looks for it. */
  beginEdit(offer: Offer, edit: Omit<Traits, "title" | "attributes">): void {
    this.change(offer, edit);
    this.levelsBeforeEdit.set(offer.key, offer.levels[this.locationId]);
  }

  finishEdit(offer: Offer): void {
    const before = this.levelsBeforeEdit.get(offer.key);
    if (!this.levelsBeforeEdit.delete(offer.key) || before === offer.levels[this.locationId]) return;
    const { quantity, reserved } = levelOf(offer, this.locationId);
    this.change(offer, { amount: quantity + (this.of(offer).managedByRetailer ? 0 : reserved) });
  }

  correctedStock(offer: Offer): number {
    const { amount } = this.of(offer);
    // The core gives back every cancelled unit, but bol only ever subtracts from the amount.
    if (levelOf(offer, this.locationId).quantity > amount)
      this.account.offers.setQuantity(offer, this.locationId, amount, "cancel");
    return levelOf(offer, this.locationId).quantity;
  }

  /** Empty while the offer is for sale. */
  reasons(offer: Offer): { category: string; code: string; description: string }[] {
    const { onHold, economicOperatorId, priceCeilingMinor } = this.of(offer);
    const checks = [
      [this.correctedStock(offer) === 0, "STOCK", "4003-3", "No stock is left"],
      [onHold, "ON_HOLD", "4003-1", "The seller has put the offer on hold"],
      [economicOperatorId === "", "ASSORTMENT_POLICY", "3001-99", "The economic operator is missing"],
      [priceCeilingMinor > 0 && offer.priceMinor > priceCeilingMinor, "PRICE", "4000-1", "Price too high"],
    ] as const;
    return checks.flatMap(([holds, category, code, description]) =>
      holds ? [{ category, code, description }] : [],
    );
  }

  accept(update: Update): void {
    this.schedule(update, this.account.row.applyDelayMs);
  }

  private apply({ key, arrivalKey, terms, priceMinor, stock }: Update, atMs: number): void {
    const { offers, behaviour } = this.account;
    const offer = offers.byKey(key);
    if (!offer) return;
    const before = this.of(offer);
    const { amount = before.amount, managedByRetailer = before.managedByRetailer } = stock ?? {};
    const recounts =
      amount !== before.amount ||
      managedByRetailer !== before.managedByRetailer ||
      (stock ? behaviour.sameAmountResetsStock : behaviour.priceUpdateResetsStock);

    this.change(offer, { ...terms, amount, managedByRetailer }, atMs);
    if (priceMinor !== undefined) offers.setPrice(offer, priceMinor, "api", atMs);
    if (!recounts) return;
    const withheld = managedByRetailer
      ? offers.soldMeanwhile(arrivalKey, offer.sku, this.locationId)
      : levelOf(offer, this.locationId).reserved;
    offers.setQuantity(offer, this.locationId, amount - withheld, "api", atMs);
  }
}
