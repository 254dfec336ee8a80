import type { Context } from "@shelfsync/context";

import { runDoctor } from "../doctor/job";
import { spreadApplicationSecrets } from "./consent";
import { createProducts } from "./creation";
import { runJobs } from "@shelfsync/onboarding";
import { pullOffers } from "./pull";
import { takeReading } from "./readings";

export function runOnboardingJobs(context: Context): Promise<unknown> {
  return Promise.all([
    runJobs(context, {
      pull: pullOffers,
      creation: createProducts,
      "dry-run": takeReading,
      doctor: runDoctor,
    }),
    spreadApplicationSecrets(context),
  ]);
}
