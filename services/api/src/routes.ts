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
import { explainRoute } from "./explain/explain";
import { recordRoutes } from "./explain/records";
import { timelineRoute } from "./explain/timeline";
import { onboardingRoutes } from "./onboarding/routes";
import { importRoutes } from "./import/routes";
import { controlRoutes } from "./operate/controls";
import { fleetRoute } from "./operate/fleet";
import { inboxRoutes } from "./operate/inbox";
import { acknowledgeRoute } from "./orders/acknowledge";
import { dismissRoute } from "./orders/dismiss";
import { feedRoute } from "./orders/feed";
import { orderRoutes } from "./orders/orders";
import { returnRoutes } from "./orders/returns";
import { holdRoutes } from "./prices/holds";
import { promotionRoutes } from "./prices/promotions";
import { rateRoutes } from "./prices/rates";
import { releaseRoutes } from "./prices/release";
import { revertRoutes } from "./prices/revert";
import { webhookRoutes } from "./webhooks/routes";

export const routes = [
  ...keyRoutes,
  ...accountRoutes,
  ...contentRoutes,
  ...listingRoutes,
  ...productRoutes,
  ...renameRoutes,
  ...stockRoutes,
  ...tenantRoutes,
  explainRoute,
  ...recordRoutes,
  timelineRoute,
  ...onboardingRoutes,
  ...doctorRoutes,
  ...importRoutes,
  ...erpRoutes,
  exportRoute,
  restoreRoute,
  ...offboardingRoutes,
  rotationRoute,
  ...controlRoutes,
  fleetRoute,
  ...inboxRoutes,
  ...orderRoutes,
  acknowledgeRoute,
  dismissRoute,
  feedRoute,
  ...returnRoutes,
  ...webhookRoutes,
  ...holdRoutes,
  ...releaseRoutes,
  ...promotionRoutes,
  ...rateRoutes,
  ...revertRoutes,
];

/** What each route takes and gives. Clients import this type and nothing else. */
export type Api = { [Each in (typeof routes)[number] as Each["name"]]: NonNullable<Each["types"]> };
