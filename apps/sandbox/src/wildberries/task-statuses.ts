// A task's two statuses follow from its part's state, unless an action has set a rarer pair.
import { z } from "zod";

import { ControlError } from "../core/control-error";
import { hasLeft, type Part, type PartState } from "../core/order-book";
import type { Table } from "../core/store";
import { DBS, deliveryTypeOf, type WbAccount } from "./settings";

interface Statuses {
  readonly supplierStatus: string;
  readonly wbStatus: string;
}

const USUAL: Record<PartState, Statuses> = {
  new: { supplierStatus: "new", wbStatus: "waiting" },
  packed: { supplierStatus: "confirm", wbStatus: "waiting" },
  shipped: { supplierStatus: "complete", wbStatus: "sorted" },
  delivered: { supplierStatus: "complete", wbStatus: "sold" },
  cancelled: { supplierStatus: "cancel", wbStatus: "canceled" },
};

const USUAL_DBS: Record<PartState, Statuses> = {
  ...USUAL,
  shipped: { supplierStatus: "deliver", wbStatus: "waiting" },
  delivered: { supplierStatus: "receive", wbStatus: "sold" },
};

const request = z.strictObject({ task: z.string(), supplierStatus: z.string(), wbStatus: z.string() });

export class TaskStatuses {
  /** Each lasts while the part stays in the state that it had. */
  private readonly table: Table<{ readonly state: PartState; readonly statuses: Statuses }>;

  constructor(
    private readonly account: WbAccount,
    private readonly isInClosedSupply: (part: Part) => boolean,
  ) {
    this.table = account.table("task-statuses");
  }

  of(part: Part): Statuses {
    const { id, state, cancellation, locationId } = part;
    const set = this.table.rows.get(id);
    if (set?.state === state) return set.statuses;
    const isDbs = deliveryTypeOf(this.account, locationId) === DBS;
    if (isDbs && cancellation && hasLeft(cancellation.from))
      return { supplierStatus: "reject", wbStatus: "canceled_by_client" };
    const usual = (at: PartState): Statuses =>
      at === "packed" && this.isInClosedSupply(part)
        ? { supplierStatus: "complete", wbStatus: "waiting" }
        : (isDbs ? USUAL_DBS : USUAL)[at];
    if (cancellation?.by !== "buyer") return usual(state);
    // A buyer's cancellation leaves the seller's status where it was.
    const wbStatus = cancellation.from === "new" ? "declined_by_client" : "canceled_by_client";
    return { ...usual(cancellation.from), wbStatus };
  }

  set(input: unknown): Statuses {
    const { task, ...statuses } = request.parse(input);
    const part = this.account.orders.part(task);
    if (!part) throw new ControlError(404, `there is no task ${task}`);
    this.table.put(task, { state: part.state, statuses });
    return statuses;
  }
}
