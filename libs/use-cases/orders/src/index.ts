// What a seller or its ERP does with orders: enter sales from elsewhere, ask for orders to be shipped or cancelled,
// print their documents, follow the feed of events, acknowledge bookings, inspect returns, and dismiss what is unclear.

export * from "./acknowledge";
export * from "./dismiss";
export * from "./documents";
export * from "./feed";
export * from "./requests";
export { enterReturns, inspection, inspectReturns, newReturn } from "./returns";
export * from "./sales";
