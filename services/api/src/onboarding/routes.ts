import { connectRoutes } from "./connect";
import { consentRoutes } from "./consent";
import { dryRunRoutes } from "./dry-run";
import { goLiveRoutes } from "./go-live";
import { locationRoutes } from "./locations";
import { pullRoutes } from "./pull";
import { triageRoutes } from "./triage";

export const onboardingRoutes = [
  ...connectRoutes,
  ...consentRoutes,
  ...locationRoutes,
  ...pullRoutes,
  ...triageRoutes,
  ...dryRunRoutes,
  ...goLiveRoutes,
];
