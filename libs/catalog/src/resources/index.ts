export * from "./stock";
export * from "./tenants";
