export * from "./connect/applications";
export * from "./jobs/queue";
