// Work on all of a seller's data at once: exporting it, off-boarding the seller, restoring an export, and
// sealing every secret with a new key. It alone writes other packages' tables, which tables.ts lists.

export { advanceOffboardings } from "./background";
export { exportTenant } from "./export";
export { admitTenant, offboardingRequest, startOffboarding } from "./offboarding";
export { offboarding, readOffboarding } from "./queries";
export { restoreRequest, restoreRows } from "./restore";
export { resealAll, rotation } from "./rotation";
