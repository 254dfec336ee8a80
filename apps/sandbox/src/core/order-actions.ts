// What buyers and sellers do to orders. Every action checks first and changes afterwards, so a refusal leaves no trace.
import type { Account } from "./account";
import { ControlError } from "./control-error";
import { levelOf, type Offer } from "./offers";
import { hasLeft, type Cancellation, type Line, type Part, type Return, type Units } from "./order-book";

const STEPS = ["new", "packed", "shipped", "delivered"] as const;

export interface OrderRules {
  /** Absent where every unit is a part of its own. */
  readonly parcels?: {
    readonly split: "keep-parent" | "cancel-parent";
    readonly partialCancel: "shrink" | "split";
    readonly shrinkingMovesStatusDate: boolean;
  };
  readonly reservedUntil: "shipped" | "delivered";
  partId(part: { key: number; orderKey: number; ordinal: number }): string;
  /** The offer's price, if left out. */
  buyerPriceMinor?(offer: Offer): number;
  /** For a vendor that sends notifications. */
  announce?(part: Part, news: "placed" | "status" | "cancellation-requested"): void;
}

export class OrderActions {
  constructor(
    private readonly account: Account,
    private readonly rules: OrderRules,
    /** When the action is said to have happened. Stock moves now, whatever this is. */
    private readonly atMs: number,
  ) {}

  /** Returns the order's id. */
  place(wanted: Units[], locationId: number, force: boolean, marked?: boolean): string {
    const { offers, orders, nextKey, behaviour } = this.account;
    const lines = [...unitsBySku(wanted)].map(([sku, quantity]) => {
      const offer = offers.require(sku);
      const shown = offer.archived ? 0 : levelOf(offer, locationId).quantity;
      if (quantity > shown && !force)
        throw new ControlError(409, `${sku} has ${shown} on sale, not ${quantity}`);
      const priceMinor = this.rules.buyerPriceMinor?.(offer) ?? offer.priceMinor;
      return { offer, shown, line: { sku, quantity, returned: 0, priceMinor } };
    });
    const contents = this.rules.parcels
      ? [{ lines: lines.map(({ line }) => line), placedAgainstZero: false }]
      : lines.flatMap(({ line, shown }) =>
          Array.from({ length: line.quantity }, (_, unit) => ({
            lines: [{ ...line, quantity: 1 }],
            placedAgainstZero: unit >= shown,
          })),
        );
    const orderKey = nextKey();
    const orderId = this.rules.partId({ key: orderKey, orderKey, ordinal: 1 });
    contents.forEach((content, index) => {
      const key = index === 0 ? orderKey : nextKey();
      orders.save({
        ...content,
        key,
        id: this.rules.partId({ key, orderKey, ordinal: index + 1 }),
        orderKey,
        orderId,
        locationId,
        placedMs: this.atMs,
        listedMs: this.atMs + behaviour.orderDelayMs,
        statusChangedMs: this.atMs,
        state: "new",
        reserving: true,
        marked,
      });
    });
    for (const { offer, line } of lines) {
      offers.setQuantity(offer, locationId, levelOf(offer, locationId).quantity - line.quantity, "order");
      offers.reserve(offer, locationId, line.quantity);
    }
    for (const part of orders.partsOf(orderId)) this.rules.announce?.(part, "placed");
    return orderId;
  }

  advance(parts: Part[], to: "packed" | "shipped" | "delivered"): void {
    const behind = parts.filter(
      (part) => part.state !== "cancelled" && STEPS.indexOf(part.state) < STEPS.indexOf(to),
    );
    if (behind.length === 0) throw new ControlError(409, `no part of the order can become ${to}`);
    for (const part of behind) {
      if (hasLeft(to)) part.shippedMs ??= this.atMs;
      if (to === "delivered" || to === this.rules.reservedUntil) {
        this.unreserve(part, part.lines);
        part.reserving = false;
      }
      this.changeStatus(part, to);
    }
  }

  cancel(parts: Part[], by: "buyer" | "seller", wanted: Units[] | undefined, reason?: string): void {
    const open = parts.filter((part) => part.state !== "cancelled" && part.state !== "delivered");
    for (const [part, lines] of pick(open, wanted, "cancel")) {
      const { state, locationId } = part;
      this.unreserve(part, lines);
      let cancelled = part;
      if (remainder(part, lines).length === 0) this.markCancelled(part, { by, reason });
      else {
        if (this.rules.parcels?.partialCancel === "split") {
          cancelled = this.addChild(part, lines);
          this.markCancelled(cancelled, { by, reason });
        }
        this.shrink(part, lines);
      }
      if (hasLeft(state)) this.sendBack(cancelled, lines, "cancellation");
      else if (this.account.behaviour.cancelRestocks) this.restock(locationId, lines);
    }
  }

  /** The buyer asks to cancel, or the seller refuses that. Nothing else changes. */
  setCancellationRequested(parts: Part[], isRequested: boolean): void {
    const open = parts.filter((part) => part.state !== "cancelled" && part.state !== "delivered");
    if (open.length === 0) throw new ControlError(409, "the order is over");
    for (const part of open) {
      part.cancellationRequestedMs = isRequested ? this.atMs : undefined;
      part.statusChangedMs = this.atMs;
      this.account.orders.save(part);
      if (isRequested) this.rules.announce?.(part, "cancellation-requested");
    }
  }

  split(parts: Part[], wanted: Units[]): void {
    if (!this.rules.parcels) throw new ControlError(409, "this marketplace does not split orders");
    const waiting = parts.filter((part) => part.state === "new" || part.state === "packed");
    const [picked, ...others] = pick(waiting, wanted, "split");
    if (!picked || others.length > 0 || remainder(...picked).length === 0) {
      throw new ControlError(409, "a split takes some, but not all, of the units of one part");
    }
    const [part, lines] = picked;
    if (this.rules.parcels.split === "keep-parent") this.shrink(part, lines);
    else this.addChild(part, remainder(part, lines));
    this.addChild(part, lines);
    if (this.rules.parcels.split === "cancel-parent") this.markCancelled(part, { by: "split" });
  }

  takeBack(parts: Part[], wanted: Units[] | undefined): void {
    const sent = parts.filter((part) => hasLeft(part.state));
    for (const [part, lines] of pick(sent, wanted, "return")) {
      const returned = unitsBySku(lines);
      for (const line of part.lines) line.returned += returned.get(line.sku) ?? 0;
      this.account.orders.save(part);
      this.sendBack(part, lines, "buyer");
    }
  }

  private changeStatus(part: Part, state: Part["state"]): void {
    part.state = state;
    part.statusChangedMs = this.atMs;
    this.account.orders.save(part);
    this.rules.announce?.(part, "status");
  }

  private markCancelled(part: Part, cancellation: Cancellation): void {
    part.cancellation = { ...cancellation, from: part.state };
    part.reserving = false;
    this.changeStatus(part, "cancelled");
  }

  private shrink(part: Part, lines: Line[]): void {
    part.lines = remainder(part, lines);
    if (this.rules.parcels?.shrinkingMovesStatusDate) part.statusChangedMs = this.atMs;
    this.account.orders.save(part);
  }

  private addChild(parent: Part, lines: Line[]): Part {
    const { orders, nextKey } = this.account;
    const key = nextKey();
    const ordinal = orders.partsOf(parent.orderId).length + 1;
    const id = this.rules.partId({ key, orderKey: parent.orderKey, ordinal });
    const child = { ...parent, key, id, parentId: parent.id, lines, statusChangedMs: this.atMs };
    orders.save(child);
    return child;
  }

  private unreserve(part: Part, lines: Line[]): void {
    if (!part.reserving) return;
    const { offers } = this.account;
    for (const line of lines) offers.reserve(offers.require(line.sku), part.locationId, -line.quantity);
  }

  private restock(locationId: number, lines: Line[]): void {
    const { offers } = this.account;
    for (const line of lines) {
      const offer = offers.require(line.sku);
      offers.setQuantity(offer, locationId, levelOf(offer, locationId).quantity + line.quantity, "cancel");
    }
  }

  private sendBack(part: Part, lines: Line[], cause: Return["cause"]): void {
    const { orders, nextKey } = this.account;
    for (const { sku, quantity, priceMinor } of lines)
      orders.addReturn({
        key: nextKey(),
        partId: part.id,
        sku,
        quantity,
        priceMinor,
        atMs: this.atMs,
        cause,
      });
  }
}

function unitsBySku(lines: Units[]): Map<string, number> {
  const units = new Map<string, number>();
  for (const { sku, quantity } of lines) units.set(sku, (units.get(sku) ?? 0) + quantity);
  return units;
}

function remainder(part: Part, taken: Line[]): Line[] {
  const units = unitsBySku(taken);
  return part.lines
    .map((line) => ({ ...line, quantity: line.quantity - (units.get(line.sku) ?? 0) }))
    .filter((line) => line.quantity > 0);
}

/** Finds the wanted units, or else all units, among those that have not come back. */
function pick(parts: Part[], wanted: Units[] | undefined, verb: string): [Part, Line[]][] {
  const missing = wanted && unitsBySku(wanted);
  const picked: [Part, Line[]][] = [];
  for (const part of parts) {
    const lines = part.lines.flatMap((line) => {
      const needed = missing ? (missing.get(line.sku) ?? 0) : Infinity;
      const quantity = Math.min(needed, line.quantity - line.returned);
      missing?.set(line.sku, needed - quantity);
      return quantity > 0 ? [{ ...line, quantity, returned: 0 }] : [];
    });
    if (lines.length > 0) picked.push([part, lines]);
  }
  if (picked.length === 0 || missing?.values().some((units) => units > 0)) {
    throw new ControlError(409, `the order has too few units to ${verb}`);
  }
  return picked;
}
