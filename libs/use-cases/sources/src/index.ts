// Sources keep a seller's catalog current from its own systems. kind.ts says what a kind of source implements,
// and runner.ts runs them. They write through @shelfsync/importing, so what they change is listed as imports.

export * from "./commerceml/cookie";
export { answerExchange } from "./commerceml/exchange";
export { MAX_PART_BYTES } from "./commerceml/uploads/receive";
export { anySettings, KINDS } from "./kinds";
export * from "./manage";
export { openSourceHooks } from "./moysklad/webhook";
export { readSourceStatuses, sourceStatus } from "./queries";
export { runSources } from "./runner";
