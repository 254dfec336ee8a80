// The breaker holds a change that zeroes, multiplies or reprices much of an account, until a person releases it.
// Its rule is in libs/domain. This package gathers the facts for it, and remembers what it has judged.

export * from "./foresee";
export { pruneBreakerMoves } from "./moves";
export { readMassChanges, releaseBreaker } from "./release";
export { runBreaker } from "./run";
