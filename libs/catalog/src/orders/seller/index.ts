// What a seller and its ERP read and say about orders. The folder above is what order-ingest writes.

export * from "./bookings";
export * from "./channels";
export * from "./events";
export { orderDetails, orderList, readDailySales, readOrderDetails } from "./orders";
export * from "./requests";
export { readReturns, returnList, saveInspections, type InspectedReturn } from "./returns";
export * from "./to-ship";
