// Sellers' settings as a file. propose.ts lays a file over what is stored. plan/ works out the effect on today's
// catalog, replay/ that on the recorded days, and write.ts stores it.

export * from "./commands";
export { exportRules } from "./export";
export { rulesFileSchema } from "./file/schema";
export { followRuleSet } from "./follow";
export { fileRequest } from "./load";
export { appliedChange, listApplied } from "./queries";
export * from "./revert";
