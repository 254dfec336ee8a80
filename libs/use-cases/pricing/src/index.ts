// What a seller does about prices beyond setting them: approve those that a guard holds, schedule a promotion
// that is checked at both ends, and revert a mistaken change.

export * from "./approve";
export { deliveryMs } from "./promotion-check";
export * from "./promotions";
export * from "./revert";
