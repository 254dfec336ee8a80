import { connectRoutes } from "./connect";
import { consentRoutes } from "./consent";
import { dryRunRoutes } from "./dry-run";
import { exportRoute } from "./export";
import { goLiveRoutes } from "./go-live";
import { locationRoutes } from "./locations";
import { offboardingRoutes } from "./offboarding";
import { pullRoutes } from "./pull";
import { restoreRoute } from "./restore";
import { rotationRoute } from "./rotation";
import { triageRoutes } from "./triage";

export const onboardingRoutes = [
  ...connectRoutes,
  ...consentRoutes,
  ...locationRoutes,
  ...pullRoutes,
  ...triageRoutes,
  ...dryRunRoutes,
  ...goLiveRoutes,
  exportRoute,
  restoreRoute,
  ...offboardingRoutes,
  rotationRoute,
];
