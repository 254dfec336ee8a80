export * from "./bus";
export * from "./connectors";
export type { Membership, Subscription, Traced, UndecodableRecord } from "./consumer";
export * from "./erp-connector";
export * from "./erp-streams";
export * from "./provision";
export * from "./record-fault";
export type * from "./records";
export * from "./topics";
