import { z } from "zod";

import type { Call } from "./call";
import type { Clock } from "./time";

const scope = {
  account: z.string(),
  path: z.string().optional(),
  method: z.string().toUpperCase().optional(),
  count: z.int().positive().optional(),
};
const status = z.int().min(200).max(599);

export const faultRequest = z.discriminatedUnion("kind", [
  z.strictObject({ ...scope, kind: z.literal("status"), status, body: z.unknown().optional() }),
  z.strictObject({
    ...scope,
    kind: z.literal("throttle"),
    retryAfterSeconds: z.number().positive().default(1),
  }),
  z.strictObject({ ...scope, kind: z.enum(["hang", "hold", "garbage", "ignore"]) }),
  z.strictObject({
    ...scope,
    kind: z.literal("late-apply"),
    delayMs: z.int().nonnegative().optional(),
    connection: z.enum(["drop", "hang"]).default("drop"),
  }),
  z.strictObject({ ...scope, kind: z.literal("omit-item"), sku: z.string().optional() }),
  z.strictObject({ ...scope, kind: z.literal("echo-credentials"), status: status.default(400) }),
]);

export type Fault = z.infer<typeof faultRequest> & { readonly id: number; hits: number };

interface Selector {
  readonly account?: string;
  readonly id?: number;
}

interface Waiter {
  readonly fault: Fault;
  /** Infinity if only a release ends the wait. */
  readonly dueMs: number;
  readonly resume: () => void;
}

const selects = (selector: Selector, fault: Fault): boolean =>
  (selector.account ?? fault.account) === fault.account && (selector.id ?? fault.id) === fault.id;

export class Faults {
  private faults: Fault[] = [];
  private waiters: Waiter[] = [];
  private lastId = 0;

  constructor(private readonly now: Clock) {}

  add(request: z.infer<typeof faultRequest>): Fault {
    const fault = { ...request, id: ++this.lastId, hits: 0 };
    this.faults.push(fault);
    return fault;
  }

  list(selector: Selector): (Fault & { waiting: number })[] {
    return this.faults
      .filter((fault) => selects(selector, fault))
      .map((fault) => ({
        ...fault,
        waiting: this.waiters.filter((waiter) => waiter.fault === fault).length,
      }));
  }

  /** The fault that this call runs into, counted as hit. */
  match(account: string, call: Call): Fault | undefined {
    const fault = this.faults.find(
      (candidate) =>
        candidate.account === account &&
        candidate.hits < (candidate.count ?? Infinity) &&
        (candidate.method ?? call.method) === call.method &&
        call.path.includes(candidate.path ?? ""),
    );
    if (fault) fault.hits++;
    return fault;
  }

  wait(fault: Fault, resume: () => void, delayMs = Infinity): void {
    this.waiters.push({ fault, dueMs: this.now() + delayMs, resume });
  }

  resumeDue(): void {
    if (this.waiters.length > 0) this.resume((waiter) => waiter.dueMs <= this.now());
  }

  release(selector: Selector): number {
    return this.resume((waiter) => selects(selector, waiter.fault));
  }

  clear(selector: Selector): number {
    this.faults = this.faults.filter((fault) => !selects(selector, fault));
    return this.release(selector);
  }

  private resume(isDone: (waiter: Waiter) => boolean): number {
    const { done = [], waiting = [] } = Object.groupBy(this.waiters, (waiter) =>
      isDone(waiter) ? "done" : "waiting",
    );
    this.waiters = waiting;
    for (const waiter of done) waiter.resume();
    return done.length;
  }
}
