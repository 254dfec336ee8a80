// Gives each account to the replica that owns its Kafka partition, and runs its activities from one work queue there.
// An epoch in Postgres fences out a former owner. Start reading at work-queue.ts, and then scheduler.ts.

export { AccountFaults } from "./account-faults";
export * from "./activity";
export { assertFence, consumeAsOwner, fencesAreCurrent, takePartitions, type Ownership } from "./ownership";
export type { DueActivity } from "./scheduler";
export { openAccountLink, serveAccounts } from "./serve-accounts";
export { observeSetAside, setAside } from "./set-aside";
export { WorkQueue } from "./work-queue";
