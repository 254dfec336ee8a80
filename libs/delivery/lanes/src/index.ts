// Lanes deliver the ledger's dirty rows to marketplaces: one lane for each account and kind of value.
// A sync service says what is particular to its kind in a LanePolicy. Start reading at lane.ts.

export { findDueLanes, LANE_CHANNELS, laneActivities } from "./lane";
export { PERMIT_MS, permittedSend } from "./permit";
export type { LanePolicy } from "./types";
