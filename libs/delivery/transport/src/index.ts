// The one way out to a marketplace: the connection that its client calls through.
// It keeps each request within its budget, blanks out secrets, and stores the account's access token.

export { openVendorLink, type LinkOptions, type VendorLink } from "./connection";
export { pruneVendorCache } from "./stored/cache";
export { pruneUnreadableReplies, reportUnreadableCounts } from "./stored/unreadable-replies";
export { createTransport, readVendorSettings, STOPPING, type VendorSettings } from "./transport";
