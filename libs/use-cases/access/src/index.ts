// Who may use the API: its keys, and the caller that a key stands for.
// It also keeps the replies to requests that carry an idempotency key.

export * from "./key-queries";
export * from "./idempotency";
