export * from "./stored/cache";
export * from "./connection";
export * from "./stored/unreadable-replies";
