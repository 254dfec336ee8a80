// What an operator reads of the ledger through the API, and the retry that they can ask for.

export * from "./fleet";
export * from "./held";
export * from "./history";
export * from "./retry";
export * from "./target-status";
