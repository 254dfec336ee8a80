// Takes a marketplace account from credentials to live. The folders are the steps that a seller goes through, in the
// order below. Steps that wait on a marketplace run as jobs (jobs/), which background.ts starts.

export { connectWithCredentials } from "./connect/connect";
export { createConsentLink, redeemConsent } from "./connect/consent";
export { connectRequest, describeMarketplaces, marketplaceInfo } from "./connect/form";
export { doctorState, readDoctor, startDoctor } from "./doctor/doctor";
export { checkMappings, fetchLocations, mapWarehouses } from "./map-warehouses/locations";
export { pullState, readPull, startPull } from "./pull/pull";
export { listTriage, triageOffer, triageQuery } from "./triage/queries";
export { decideOffers, decision } from "./triage/triage";
export { dryRunState, readDryRun, readReport, startDryRun } from "./dry-run/dry-run";
export { reportQuery, reportRow } from "./dry-run/report";
export { check, kinds } from "./go-live/checks";
export {
  changeAccount,
  checkReadiness,
  goLive,
  goLiveRequest,
  objectionsTo,
  saveListings,
} from "./go-live/go-live";
export { decideNewOffers, newOfferDecision } from "./new-offers/decide";
export { listNewOffers, newOffer } from "./new-offers/queries";

export { runOnboardingJobs } from "./background";
