// A marketplace's notification is only a cue to read orders early. Some post to an account's secret URL (receiver.ts),
// and others fill a queue (queues.ts). Both end in cues.ts, which tells order-ingest.

export * from "./manage";
export { readNotificationQueues, readQueueSettings } from "./queues";
export { openReceiver, type Hook } from "./receiver";
