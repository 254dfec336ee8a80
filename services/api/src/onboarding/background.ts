import { runDoctor } from "../doctor/job";
import type { Workspace } from "../http/route";
import { spreadApplicationSecrets } from "./consent";
import { createProducts } from "./creation";
import { runJobs } from "./jobs";
import { advanceOffboardings } from "./offboarding";
import { pullOffers } from "./pull";
import { takeReading } from "./readings";

export function runOnboardingJobs(workspace: Workspace): Promise<unknown> {
  return Promise.all([
    runJobs(workspace, {
      pull: pullOffers,
      creation: createProducts,
      "dry-run": takeReading,
      doctor: runDoctor,
    }),
    advanceOffboardings(workspace),
    spreadApplicationSecrets(workspace),
  ]);
}
