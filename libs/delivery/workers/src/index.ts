// Gives each account to the replica that owns its Kafka partition, and runs one worker for it there.
// An epoch in Postgres fences out a former owner. A worker's failures show as its account's faults.

export { AccountFaults } from "./account-faults";
export { openAccountLink, serveAccounts, type AccountContext } from "./account-workers";
export { assertFence, consumeAsOwner, fencesAreCurrent, takePartitions, type Ownership } from "./ownership";
export { observeSetAside, setAside } from "./set-aside";
