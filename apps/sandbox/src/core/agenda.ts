import type { Logs } from "./logs";
import { SortedIndex } from "./sorted-index";
import type { Table } from "./store";
import type { Clock } from "./time";

interface Appointment {
  readonly key: number;
  readonly dueMs: number;
  readonly kind: string;
  readonly effect: unknown;
  readonly call?: number;
}

/** Accepted work that shows later. It is settled at the next read, so it follows any clock and survives a restart. */
export class Agenda {
  private readonly byDue = new SortedIndex<Appointment>((item) => [item.dueMs, item.key]);
  private readonly handlers = new Map<string, (effect: never, atMs: number) => void>();

  constructor(
    private readonly table: Table<Appointment>,
    private readonly now: Clock,
    private readonly nextKey: () => number,
    private readonly logs: Logs,
  ) {
    for (const appointment of table.rows.values()) this.byDue.update(appointment);
  }

  /** Returns the function that schedules effects of this kind. Effects must be plain JSON. */
  define<Effect>(
    kind: string,
    apply: (effect: Effect, atMs: number) => void,
  ): (effect: Effect, delayMs: number) => void {
    this.handlers.set(kind, apply);
    return (effect, delayMs) => {
      if (delayMs === 0) {
        apply(effect, this.now());
        return;
      }
      const call = this.logs.servedCall;
      const appointment = { key: this.nextKey(), dueMs: this.now() + delayMs, kind, effect, call };
      this.table.put(appointment.key, appointment);
      this.byDue.update(appointment);
    };
  }

  settle(): void {
    if (this.table.rows.size === 0) return;
    const due = [...this.byDue.range({ to: this.now() })];
    for (const { kind, effect, dueMs, call } of due)
      this.logs.serving(call, () => this.handlers.get(kind)?.(effect as never, dueMs));
    for (const appointment of due.reverse()) {
      this.byDue.remove(appointment);
      this.table.delete(appointment.key);
    }
  }
}
