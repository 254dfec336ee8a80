export * from "./moves";
export * from "./release";
export * from "./run";
