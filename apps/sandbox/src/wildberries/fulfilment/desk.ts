// What the FBS and DBS calls share: a task's status, supply and marking code, and the log of what is done to it.
import type { Call } from "../../core/call";
import { OrderActions, type OrderRules } from "../../core/order-actions";
import { firstSku, type Part } from "../../core/order-book";
import type { Table } from "../../core/store";
import { deliveryTypeOf, type WbAccount } from "../settings";
import { TaskStatuses } from "../task-statuses";
import { Supplies } from "./supplies";

export const OVERSIZED = 2;

interface MetaDetail {
  readonly key: string;
  readonly value: string | null;
  readonly decision: string;
}

export interface TaskWrite {
  readonly step: string;
  readonly isAllowed: boolean;
  readonly shippedUnits?: number;
  apply(): void;
}

export class Desk {
  readonly supplies: Supplies;
  readonly statuses: TaskStatuses;
  private readonly codes: Table<{ readonly code: string; readonly checkedMs: number }>;

  constructor(
    readonly account: WbAccount,
    private readonly rules: OrderRules,
  ) {
    this.supplies = new Supplies(account);
    this.statuses = new TaskStatuses(account, (part) => this.supplies.of(part)?.closedMs !== undefined);
    this.codes = account.table("marking-codes");
  }

  actions(atMs = this.account.now()): OrderActions {
    return new OrderActions(this.account, this.rules, atMs);
  }

  isListed(part: Part, scheme: number): boolean {
    return part.listedMs <= this.account.now() && deliveryTypeOf(this.account, part.locationId) === scheme;
  }

  task(id: string, scheme: number): Part | undefined {
    const part = this.account.orders.part(id);
    return part && this.isListed(part, scheme) ? part : undefined;
  }

  tasks(call: Call, ids: string[], scheme: number): Part[] {
    return call.surviving(
      ids.flatMap((id) => this.task(id, scheme) ?? []),
      firstSku,
    );
  }

  cargoTypeOf(part: Part): number {
    return this.account.behaviour.oversizedSkus.includes(firstSku(part)) ? OVERSIZED : 1;
  }

  /** Polls ask about every open task at once, and would push the writes out of the log. */
  logReading(asked: string[], found: Part[]): void {
    if (asked.length === 1) for (const { id } of found) this.account.logOrderAct({ order: id, step: "read" });
  }

  /** Returns whether it is allowed. */
  write(call: Call, { id: order }: Part, write: TaskWrite): boolean {
    const { step, isAllowed, shippedUnits } = write;
    if (isAllowed && !call.ignored) {
      write.apply();
      this.account.logOrderAct({ order, step, outcome: "applied", shippedUnits });
    } else this.account.logOrderAct({ order, step, outcome: isAllowed ? "ignored" : "refused" });
    return isAllowed;
  }

  cancelling(part: Part): TaskWrite {
    const isAllowed = part.state === "new" || part.state === "packed";
    return { step: "cancel", isAllowed, apply: () => this.actions().cancel([part], "seller", undefined) };
  }

  /** A new code replaces the last, and is checked afresh. */
  marking(part: Part, code: string): TaskWrite {
    const { account } = this;
    const checkedMs = account.now() + account.scaled(account.behaviour.markingCheckMs);
    const isAllowed =
      Boolean(part.marked) && part.state === "packed" && this.statuses.of(part).supplierStatus === "confirm";
    return { step: "mark", isAllowed, apply: () => this.codes.put(part.id, { code, checkedMs }) };
  }

  /** A code passes if it starts as the real ones do: 01, a GTIN and 21. */
  metaOf(part: Part): MetaDetail[] {
    if (!part.marked) return [];
    const given = this.codes.rows.get(part.id);
    if (!given) return [{ key: "sgtin", value: null, decision: "required" }];
    const verdict = /^01\d{14}21/.test(given.code) ? "sgtinIntroduced" : "sgtinInvalidFormat";
    return [
      {
        key: "sgtin",
        value: given.code,
        decision: this.account.now() < given.checkedMs ? "pending" : verdict,
      },
    ];
  }

  isMarkingInOrder(part: Part): boolean {
    return this.metaOf(part).every(({ decision }) => decision === "sgtinIntroduced");
  }
}
