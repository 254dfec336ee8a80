export * from "./budget";
export * from "./in-flight";
export * from "./rule";
export * from "./usage";
export * from "./windows";
