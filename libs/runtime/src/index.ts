export { coalesce } from "./coalesce";
export { observeGauges, worst, type Sample } from "./gauges";
export * from "./http-settings";
export * from "./log";
export * from "./service";
export * from "./settings";
export { meter, SECONDS_BUCKETS } from "./telemetry";
export * from "./tracing";
export * from "./waiting";
