import { environmentField, type Marketplace } from "@shelfsync/ports";
import { flow } from "es-toolkit";

import { createApi } from "./api";
import { consent } from "./consent";
import { createContentReader, createContentWriter } from "./content";
import { createDirectory } from "./directory";
import { createFulfilment } from "./fulfilment";
import { openQueue } from "./notifications/queue";
import { createNotifications } from "./notifications/subscribe";
import { createOrderFeed, LAG_MS } from "./order-feed";
import { createPriceReader, createPriceWriter, priceRules } from "./prices";
import { createProbes } from "./probes";
import { createPublisher } from "./publisher";
import { renderContent } from "./render";
import { createReturnFeed } from "./return-feed";
import { createStockReader, createStockWriter } from "./stock";
import { countryOf, STORES } from "./stores";

/** Its request limits are in limits.ts. */
export const amazon = {
  name: "amazon",
  displayName: "Amazon",
  publicCredentialFields: ["sellerId", "marketplaceId", "clientId", "environment"],
  credentialFields: [
    { name: "sellerId", label: "Merchant token" },
    {
      name: "marketplaceId",
      label: "Home store",
      choices: STORES.map((store) => ({ value: store.id, label: countryOf(store) })),
    },
    { name: "clientId", label: "Client ID" },
    { name: "clientSecret", label: "Client secret" },
    { name: "refreshToken", label: "Refresh token" },
    environmentField("Amazon's sandbox"),
  ],
  consent,
  directory: flow(createApi, createDirectory),
  probes: flow(createApi, createProbes),
  stockWriter: flow(createApi, createStockWriter),
  stockReader: flow(createApi, createStockReader),
  orderFeed: flow(createApi, createOrderFeed),
  returnFeed: flow(createApi, createReturnFeed),
  orderLagMs: LAG_MS,
  // It is polled every three minutes.
  orderLagLimitMs: 900_000,
  fulfilment: flow(createApi, createFulfilment),
  notifications: flow(createApi, createNotifications),
  notificationQueue: openQueue,
  priceRules,
  priceWriter: flow(createApi, createPriceWriter),
  priceReader: flow(createApi, createPriceReader),
  renderContent,
  contentWriter: flow(createApi, createContentWriter),
  contentReader: flow(createApi, createContentReader),
  publisher: flow(createApi, createPublisher),
} satisfies Marketplace;
