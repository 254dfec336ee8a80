// The catalog's tables as the API shows and changes them: their schemas, lists and writes.

export * from "./content";
export * from "./erp-sources";
export * from "./exports";
export * from "./offboarding";
export * from "./products";
export * from "./rename";
export * from "./settings";
export * from "./stock";
export * from "./tenants";
