// Keeps requests within the vendors' limits (G6): rates, windows and caps on concurrent requests.
// Budgets are in Postgres, so all services and replicas share them, and they survive restarts.

export { openBudget, sellerKey, type Budget } from "./budget";
export { withInFlightSlot } from "./in-flight";
export type { Purpose } from "./rule";
export { observeBudgets } from "./usage";
export { openWindows } from "./windows";
