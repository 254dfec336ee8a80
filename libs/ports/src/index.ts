// What a marketplace's client implements, and the helpers that clients share. To write one, start at marketplace.ts.

export * from "./marketplace";

// What a client is given, and how it fails.
export * from "./connection";

// The ports.
export * from "./account";
export * from "./content";
export * from "./feed";
export * from "./fulfilment";
export * from "./notifications";
export * from "./orders";
export * from "./prices";
export * from "./stock";
export * from "./writer";

// Helpers, which a client may use or leave.
export * from "./helpers/batches";
export * from "./helpers/credentials";
export * from "./helpers/errors";
export * from "./helpers/order-steps";
export * from "./helpers/pagination";
export * from "./helpers/pricing";
export * from "./helpers/probes";
export * from "./helpers/replies";
export * from "./helpers/states";
export * from "./helpers/verdicts";
export * from "./helpers/wire";
