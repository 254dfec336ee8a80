import type { Context } from "@shelfsync/context";

import { renewApplicationSecrets } from "./connect/renew-secrets";
import { createProducts } from "./create-products/create-products";
import { runDoctor } from "./doctor/doctor";
import { takeReading } from "./dry-run/take-reading";
import { runJobs } from "./jobs/runner";
import { matchNewOffers, watchForNewOffers } from "./new-offers/job";
import { pullOffers } from "./pull/pull";

const HANDLERS = {
  doctor: runDoctor,
  pull: pullOffers,
  creation: createProducts,
  "dry-run": takeReading,
  "new-offers": matchNewOffers,
};

export const runOnboardingJobs = (context: Context): Promise<unknown> =>
  Promise.all([runJobs(context, HANDLERS), watchForNewOffers(context), renewApplicationSecrets(context)]);
