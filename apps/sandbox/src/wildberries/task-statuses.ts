// A task's two statuses follow from its part's state, unless an action has set a rarer pair.
import { z } from "zod";

import { ControlError } from "../core/control-error";
import type { Part, PartState } from "../core/order-book";
import type { Table } from "../core/store";
import type { WbAccount } from "./settings";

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

const request = z.strictObject({ task: z.string(), supplierStatus: z.string(), wbStatus: z.string() });

export class TaskStatuses {
  /** Each lasts while the part stays in the state that it had. */
  private readonly table: Table<{ readonly state: PartState; readonly statuses: Statuses }>;

  constructor(private readonly account: WbAccount) {
    this.table = account.table("task-statuses");
  }

  of({ id, state, cancellation }: Part): Statuses {
    const set = this.table.rows.get(id);
    if (set?.state === state) return set.statuses;
    if (cancellation?.by !== "buyer") return USUAL[state];
    // A buyer's cancellation leaves the seller's status where it was.
    const wbStatus = cancellation.from === "new" ? "declined_by_client" : "canceled_by_client";
    return { ...USUAL[cancellation.from], wbStatus };
  }

  set(input: unknown): Statuses {
    const { task, ...statuses } = request.parse(input);
    const part = this.account.orders.part(task);
    if (!part) throw new ControlError(404, `there is no task ${task}`);
    this.table.put(task, { state: part.state, statuses });
    return statuses;
  }
}
