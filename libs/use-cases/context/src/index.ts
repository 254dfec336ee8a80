export * from "./caller";
export * from "./context";
export * from "./each-seller";
export * from "./open-account";
export * from "./refusal";
export * from "./settings";
