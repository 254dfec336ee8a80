import { keyRoutes } from "./access/keys";
import { accountRoutes } from "./catalog/accounts";
import { contentRoutes } from "./catalog/content";
import { listingRoutes } from "./catalog/listings";
import { productRoutes } from "./catalog/products";
import { renameRoutes } from "./catalog/rename";
import { stockRoutes } from "./catalog/stock";
import { tenantRoutes } from "./routes/tenants";
import { exportRoute } from "./offboarding/export";
import { offboardingRoutes } from "./offboarding/offboarding";
import { restoreRoute } from "./offboarding/restore";
import { rotationRoute } from "./offboarding/rotation";
import { doctorRoutes } from "./doctor/routes";
import { erpRoutes } from "./erp/routes";
import { onboardingRoutes } from "./onboarding/routes";
import { importRoutes } from "./import/routes";
import { explainRoutes } from "./routes/explain";
import { operationRoutes } from "./routes/operations";
import { orderRoutes } from "./routes/orders";
import { pricingRoutes } from "./routes/pricing";
import { webhookRoutes } from "./routes/webhooks";

export const routes = [
  ...keyRoutes,
  ...accountRoutes,
  ...contentRoutes,
  ...listingRoutes,
  ...productRoutes,
  ...renameRoutes,
  ...stockRoutes,
  ...tenantRoutes,
  ...explainRoutes,
  ...onboardingRoutes,
  ...doctorRoutes,
  ...importRoutes,
  ...erpRoutes,
  exportRoute,
  restoreRoute,
  ...offboardingRoutes,
  rotationRoute,
  ...operationRoutes,
  ...orderRoutes,
  ...webhookRoutes,
  ...pricingRoutes,
];

/** What each route takes and gives. Clients import this type and nothing else. */
export type Api = { [Each in (typeof routes)[number] as Each["name"]]: NonNullable<Each["types"]> };
