import { type Call, Refusal } from "../../core/call";
import type { Business } from "../settings";

export interface Plan {
  apply(): void;
  readonly shippedUnits?: number;
}

/** Logs a write, whatever comes of it. `plan` checks it and changes nothing. */
export function carryOut(account: Business, call: Call, order: string, step: string, plan: () => Plan): void {
  let planned: Plan;
  try {
    planned = plan();
  } catch (error) {
    if (error instanceof Refusal) account.logOrderAct({ order, step, outcome: "refused" });
    throw error;
  }
  if (call.ignored) account.logOrderAct({ order, step, outcome: "ignored" });
  else {
    planned.apply();
    account.logOrderAct({ order, step, outcome: "applied", shippedUnits: planned.shippedUnits });
  }
}
