// An upload only creates a task. Its items are judged and applied when the task settles.
import { createHash } from "node:crypto";

import { z } from "zod";

import { type Call, parseOrRefuse, type Reply } from "../core/call";
import type { Offer } from "../core/offers";
import type { Table } from "../core/store";
import { type Card, type Cards, discountedMinor } from "./cards";
import type { WbAccount } from "./settings";
import { type Operations, textError } from "./wire";

const TASKS_KEPT = 2000;

const ALREADY_SET = "The specified prices and discounts are already set";
const IN_CLEARANCE = "You can't change the item price. Item was added to the Sale due to high inventory";
const QUARANTINED =
  "The new price is several times lower than the current price. Item has been moved to Price Quarantine";

const TOO_STEEP = "New prices are more than twice lower than the current ones. Please lower them gradually";

export const TASK_STATUS = { waiting: 1, applied: 3, cancelled: 4, partlyApplied: 5, failed: 6 } as const;

interface TaskItem {
  readonly nmID: number;
  readonly sizeID?: number;
  /** In whole roubles. */
  readonly price?: number;
  readonly discount?: number;
  errorText?: string;
}

export interface Task {
  readonly id: number;
  readonly fingerprint: string;
  readonly uploadedMs: number;
  readonly items: TaskItem[];
  /** Reports success and changes nothing. */
  readonly hollow: boolean;
  status: number;
}

const fingerprintOf = (items: TaskItem[]): string =>
  createHash("sha256").update(JSON.stringify(items)).digest("base64");

export class PriceTasks {
  private readonly table: Table<Task>;
  private readonly byFingerprint = new Map<string, Task>();
  private readonly schedule: (id: number, delayMs: number) => void;

  constructor(
    private readonly account: WbAccount,
    private readonly cards: Cards,
  ) {
    this.table = account.table("price-tasks");
    for (const task of this.table.rows.values()) this.byFingerprint.set(task.fingerprint, task);
    this.schedule = account.agenda.define("price-task", (id: number, atMs) => this.settle(id, atMs));
  }

  get(id: number): Task | undefined {
    return this.table.rows.get(id);
  }

  duplicateOf(fingerprint: string): Task | undefined {
    const task = this.byFingerprint.get(fingerprint);
    return task?.status === TASK_STATUS.waiting || this.account.behaviour.duplicateUploads === "always"
      ? task
      : undefined;
  }

  /** Returns the task's id. */
  create(fingerprint: string, items: TaskItem[], hollow: boolean): number {
    const { nextKey, now, behaviour, row } = this.account;
    const task = {
      id: nextKey(),
      fingerprint,
      uploadedMs: now(),
      items,
      hollow,
      status: TASK_STATUS.waiting,
    };
    if (behaviour.taskFate === "forgotten") return task.id;
    this.table.put(task.id, task);
    this.byFingerprint.set(fingerprint, task);
    this.schedule(task.id, behaviour.taskSettleMs / row.speed);
    const [oldest] = this.table.rows.values();
    if (oldest && this.table.rows.size > TASKS_KEPT) {
      this.table.delete(oldest.id);
      if (this.byFingerprint.get(oldest.fingerprint) === oldest)
        this.byFingerprint.delete(oldest.fingerprint);
    }
    return task.id;
  }

  /** The card and the sizes that an item is about, if WB takes prices for them. */
  subjectOf(item: TaskItem): { card: Card; offers: Offer[] } | undefined {
    const card = this.cards.priced(item.nmID);
    if (!card || this.cards.isLocked(card)) return undefined;
    const offers = this.cards
      .sizesOf(card)
      .map(({ offer }) => offer)
      .filter((offer) => (item.sizeID ?? offer.key) === offer.key);
    return offers.length > 0 ? { card, offers } : undefined;
  }

  /** Compares with what is on sale, whatever a waiting task is about to change. */
  isAlreadySet(item: TaskItem): boolean {
    const subject = this.subjectOf(item);
    return (
      subject !== undefined &&
      this.discountAfter(item, subject.card) === subject.card.discountPercent &&
      subject.offers.every((offer) => item.price === undefined || offer.priceMinor === item.price * 100)
    );
  }

  private discountAfter(item: TaskItem, card: Card): number {
    const isCleared = item.sizeID === undefined && this.account.behaviour.omittedDiscount === "cleared";
    return item.discount ?? (isCleared ? 0 : card.discountPercent);
  }

  private settle(id: number, atMs: number): void {
    const task = this.get(id);
    if (!task) return;
    if (this.account.behaviour.taskFate === "cancelled") task.status = TASK_STATUS.cancelled;
    else {
      for (const item of task.hollow ? [] : task.items) item.errorText = this.apply(item, atMs);
      const failures = task.items.filter((item) => item.errorText !== undefined).length;
      if (failures === 0) task.status = TASK_STATUS.applied;
      else task.status = failures < task.items.length ? TASK_STATUS.partlyApplied : TASK_STATUS.failed;
    }
    this.table.put(id, task);
  }

  /** Returns the item's error, if any. */
  private apply(item: TaskItem, atMs: number): string | undefined {
    const subject = this.subjectOf(item);
    if (!subject) return "Invalid item No.";
    const { card, offers } = subject;
    const refusal = card.clearance
      ? IN_CLEARANCE
      : offers.find((offer) => offer.refusePrice !== undefined)?.refusePrice;
    if (refusal !== undefined) return refusal;
    if (this.account.behaviour.unchangedItems === "fail" && this.isAlreadySet(item)) return ALREADY_SET;
    const priceMinor = item.price === undefined ? undefined : item.price * 100;
    if (item.sizeID !== undefined) {
      if (!card.editableSizePrice) return "Sizes of this item cannot have their own prices";
      for (const offer of offers)
        this.account.offers.setPrice(offer, priceMinor ?? offer.priceMinor, "api", atMs);
      return undefined;
    }
    const present = this.cards.priceOf(card);
    const wanted = {
      priceMinor: priceMinor ?? present.priceMinor,
      discountPercent: this.discountAfter(item, card),
    };
    if (discountedMinor(wanted) * 2 <= discountedMinor(present)) return TOO_STEEP;
    if (discountedMinor(wanted) * this.account.behaviour.quarantineFactor <= discountedMinor(present)) {
      this.cards.hold(card, wanted);
      return QUARANTINED;
    }
    this.cards.setPrice(card, { ...wanted, priceMinor }, "api", atMs);
    return undefined;
  }
}

const WRONG_OR_SET =
  "All item Nos. are specified incorrectly, or the specified prices and discounts are already set";

const cardUpload = z.object({
  data: z.array(z.object({ nmID: z.int(), price: z.number().optional(), discount: z.number().optional() })),
});
const sizeUpload = z.object({
  data: z.array(z.object({ nmID: z.int(), sizeID: z.int(), price: z.number() })),
});

function flawIn(items: TaskItem[]): string | undefined {
  if (items.length === 0) return "Empty data";
  if (items.length > 1000) return "Upload limit exceeded: You can upload a maximum of 1 000 items";
  if (new Set(items.map((item) => item.sizeID ?? item.nmID)).size < items.length) {
    return items[0]?.sizeID === undefined ? "Duplicate item Nos." : "Duplicate size IDs";
  }
  for (const { nmID, price, discount } of items) {
    if (nmID <= 0) return "Invalid item No.";
    if (price === undefined && discount === undefined) return "Price and discount not specified";
    if (price !== undefined && !Number.isInteger(price)) return "Price should be a whole number";
    if (price !== undefined && price <= 0) return "Invalid price value";
    if (discount !== undefined && !(Number.isInteger(discount) && discount >= 0 && discount < 100))
      return "Invalid discount value";
  }
  return undefined;
}

const receipt = (id: number, alreadyExists: boolean): Reply => ({
  status: alreadyExists ? 208 : 200,
  body: {
    data: { id, alreadyExists },
    error: false,
    errorText: alreadyExists ? "This task already exists" : "",
  },
});

export function uploadOperations(account: WbAccount, tasks: PriceTasks): Operations {
  function upload(call: Call, schema: z.ZodType<{ data: TaskItem[] }>): Reply {
    const { data } = parseOrRefuse(schema, call.body, () => textError(400, "Invalid data format"));
    const flaw = flawIn(data);
    if (flaw !== undefined) return textError(400, flaw);
    const fingerprint = fingerprintOf(data);
    const earlier = tasks.duplicateOf(fingerprint);
    if (earlier) return receipt(earlier.id, true);

    const changing = data.filter((item) => !tasks.isAlreadySet(item));
    if (changing.length === 0) return textError(400, ALREADY_SET);
    if (!changing.some((item) => tasks.subjectOf(item))) return textError(400, WRONG_OR_SET);
    const items = call.surviving(
      account.behaviour.unchangedItems === "dropped" ? changing : data,
      (item) => tasks.subjectOf(item)?.offers[0]?.sku,
    );
    return receipt(tasks.create(fingerprint, items, call.ignored), false);
  }

  return {
    "POST /api/v2/upload/task": { group: "prices", writes: true, run: (call) => upload(call, cardUpload) },
    "POST /api/v2/upload/task/size": {
      group: "prices",
      writes: true,
      run: (call) => upload(call, sizeUpload),
    },
  };
}
