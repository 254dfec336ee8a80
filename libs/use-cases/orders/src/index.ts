// What a seller or its ERP does with orders that order-ingest has stored: follow the feed of order events,
// acknowledge bookings, inspect returns, and dismiss what could not be read.

export * from "./acknowledge";
export * from "./dismiss";
export * from "./feed";
export { inspection, inspectReturns } from "./returns";
