// Tells a seller's systems about orders, holds and the day's sales. Messages are queued in Postgres (queue.ts), and
// then delivered at least once and in order (send.ts). background.ts runs both.

export { runWebhooks } from "./background";
export * from "./manage";
export { deleteWebhook } from "./queries";
