// Which supply a task is in. One that is packed or shipped in the portal gets a supply of its own, named after it.
import type { Part } from "../../core/order-book";
import type { Table } from "../../core/store";
import { deliveryTypeOf, FBS, type WbAccount } from "../settings";

const PREFIX = "WB-GI-";

export interface Supply {
  readonly id: string;
  readonly name: string;
  readonly createdMs: number;
  /** All that were ever added. `tasksIn` says which are still there. */
  readonly taskIds: string[];
  closedMs?: number;
  scannedMs?: number;
  shipping?: { readonly shippingDt: string; readonly shippingPointId: number; readonly shippingType: string };
}

export const numberOf = ({ id }: Supply): bigint => BigInt(id.slice(PREFIX.length));

export class Supplies {
  private readonly table: Table<Supply>;
  private readonly idsByTask: Table<string>;

  constructor(private readonly account: WbAccount) {
    this.table = account.table("supplies");
    this.idsByTask = account.table("task-supplies");
  }

  of(part: Part): Supply | undefined {
    const id = this.idsByTask.rows.get(part.id);
    const supply = id === undefined ? undefined : this.table.rows.get(id);
    if (!supply) return this.madeInPortal(part);
    if (part.shippedMs !== undefined)
      return part.shippedMs === supply.scannedMs ? supply : this.madeInPortal(part);
    // The seller's cancellation takes a task out. Here the buyer's does too, once the supply is scanned without it.
    return part.cancellation?.by === "seller" || supply.scannedMs !== undefined ? undefined : supply;
  }

  get(id: string): Supply | undefined {
    const part = this.account.orders.part(id.slice(PREFIX.length));
    const own = part && this.of(part);
    return own?.id === id ? own : this.table.rows.get(id);
  }

  /** Of the portal's, only those whose task has not ended. */
  all(): Supply[] {
    const ofTasks = [...this.account.orders.unfinished.range()].flatMap((part) => this.of(part) ?? []);
    const byId = new Map([...this.table.rows.values(), ...ofTasks].map((supply) => [supply.id, supply]));
    return [...byId.values()].sort((a, b) => Number(numberOf(a) - numberOf(b)));
  }

  tasksIn({ id, taskIds }: Supply): Part[] {
    return taskIds
      .flatMap((task) => this.account.orders.part(task) ?? [])
      .filter((part) => this.of(part)?.id === id);
  }

  draft(name: string): Supply {
    return { id: `${PREFIX}${this.account.nextKey()}`, name, createdMs: this.account.now(), taskIds: [] };
  }

  save(supply: Supply): void {
    // The portal's supply exists only as a rule until it is first changed.
    if (!this.table.rows.has(supply.id))
      for (const task of supply.taskIds) this.idsByTask.put(task, supply.id);
    this.table.put(supply.id, supply);
  }

  add(supply: Supply, part: Part): void {
    if (!supply.taskIds.includes(part.id)) supply.taskIds.push(part.id);
    this.save(supply);
    this.idsByTask.put(part.id, supply.id);
  }

  private madeInPortal({
    id,
    state,
    cancellation,
    locationId,
    placedMs,
    shippedMs,
  }: Part): Supply | undefined {
    if ((cancellation?.from ?? state) === "new" || deliveryTypeOf(this.account, locationId) !== FBS)
      return undefined;
    const times = { createdMs: placedMs, closedMs: shippedMs, scannedMs: shippedMs };
    return { id: PREFIX + id, name: "Made in the portal", taskIds: [id], ...times };
  }
}
