export * from "./batch";
export * from "./lane";
export * from "./policy";
export * from "./read-content";
export * from "./read-prices";
