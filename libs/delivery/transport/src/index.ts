export * from "./cache";
export * from "./connection";
export * from "./unreadable-replies";
