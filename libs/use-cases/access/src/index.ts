export * from "./idempotency";
