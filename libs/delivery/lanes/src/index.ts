export * from "./batch";
export * from "./lane";
export * from "./policy";
