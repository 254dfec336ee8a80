// The ledger has one row per target: what it should show, and how far its marketplace has been told.
// This package has the statements about those rows as named functions. Start reading at row.ts and fold.ts.

// From the catalog to desired records, and from those into rows.
export { contentValue, hashFields, listingState } from "./desired/content-fields";
export * from "./desired/ledger-values";
export { priceOn, priceTargets, pricingOf, withRuleMarkup, type PricedTarget } from "./desired/price-records";
export * from "./desired/sku-records";
export { foldDesired } from "./fold";

// The steps of a lane, in order.
export type { DueRow, Fence, LaneIdentity, LaneKey, LedgerContext, LedgerKind } from "./row";
export * from "./lane-status";
export { selectUncheckedContent, selectUncheckedPrices } from "./unchecked";
export type { UncheckedContent, UncheckedPrice } from "./unchecked";
export * from "./decide";
export {
  confirmAtCeiling,
  orderGateOf,
  readGateSettings,
  readOrderFreshnessMs,
  selectDueAfterPoll,
  selectDueAfterRead,
  selectKeptBack,
  selectUnread,
} from "./order-gate";
export type { OrderGate, PolledRow, UnreadRow } from "./order-gate";
export * from "./falls-only";
export * from "./due";
export { claimRows, renewLease } from "./claim";
export * from "./settle";
export * from "./tickets";

// What marketplaces show, and what they have shown.
export * from "./observations/content";
export * from "./observations/prices";
export * from "./observations/save";
export { approveRestored, prunePastPrices } from "./past-prices";
export { openPriceMemory } from "./price-memory";

// The audit, logs and metrics.
export { addAuditEntries, type AuditEntry } from "./audit";
export { observeBacklog } from "./reports/backlog";
export * from "./reports/left-on-sale";
export * from "./reports/outcomes";

// Pieces of SQL for the breaker's statements. No other package may use them.
export { IF_FOLDED, isRise } from "./fold";
export { AUDIT_AND_WAKE, BREAKER_CODE } from "./holds";
export { DIRTY_IN_LANE, DUE_COLUMNS, isRowOf, laneValues, LEDGER_KEY } from "./row";

// For the bridge, the reconciler, the offer feed and the API.
export * from "./feed";
export { approvePrices, readHolds, type Released } from "./holds";
export * from "./operator";
export * from "./onboarding/ignored-offers";
export * from "./reconcile/batches";
export * from "./reconcile/compare";
export * from "./reconcile/due-rows";
export * from "./reconcile/fleet-gauges";
export * from "./reconcile/marks";
export * from "./reconcile/passes";
export * from "./reconcile/stranded";
export * from "./reconcile/unknown-offers";
export * from "./share-facts";
export * from "./content/differences";
export * from "./prospects";
