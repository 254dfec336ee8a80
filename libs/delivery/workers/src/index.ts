export * from "./account-faults";
export * from "./account-workers";
export * from "./ownership";
export * from "./set-aside";
