import { keyRoutes } from "./routes/keys";
import { accountRoutes } from "./routes/accounts";
import { configRoutes } from "./routes/config";
import { contentRoutes } from "./routes/content";
import { productRoutes } from "./routes/products";
import { sourceRoutes } from "./routes/sources";
import { stockRoutes } from "./routes/stock";
import { tenantRoutes } from "./routes/tenants";
import { notificationRoutes } from "./routes/notifications";
import { offboardingRoutes } from "./routes/offboarding";
import { erpRoutes } from "./routes/erp";
import { onboardingRoutes } from "./routes/onboarding";
import { exportRoutes } from "./routes/exports";
import { fulfilmentRoutes } from "./routes/fulfilment";
import { importRoutes } from "./routes/imports";
import { explainRoutes } from "./routes/explain";
import { operationRoutes } from "./routes/operations";
import { orderRoutes } from "./routes/orders";
import { peopleRoutes } from "./routes/people";
import { pricingRoutes } from "./routes/pricing";
import { reportRoutes } from "./routes/reports";
import { webhookRoutes } from "./routes/webhooks";

export const routes = [
  ...keyRoutes,
  ...peopleRoutes,
  ...accountRoutes,
  ...contentRoutes,
  ...productRoutes,
  ...stockRoutes,
  ...tenantRoutes,
  ...explainRoutes,
  ...onboardingRoutes,
  ...importRoutes,
  ...sourceRoutes,
  ...exportRoutes,
  ...erpRoutes,
  ...offboardingRoutes,
  ...operationRoutes,
  ...orderRoutes,
  ...fulfilmentRoutes,
  ...notificationRoutes,
  ...webhookRoutes,
  ...pricingRoutes,
  ...configRoutes,
  ...reportRoutes,
];
