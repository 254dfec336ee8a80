import type { Marketplace } from "@shelfsync/ports";
import { flow } from "es-toolkit";

import { createApi } from "./api";
import { createDirectory } from "./directory";
import { createFulfilment } from "./fulfilment";
import { createNotifications } from "./notifications";
import { createOrderFeed } from "./order-feed";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { createPriceWriter } from "./price-writer";
import { createProbes } from "./probes";
import { createReturnFeed } from "./return-feed";
import { createStockReader, createStockWriter } from "./stock";

/** Its request limits are in limits.ts. */
export const ozon = {
  name: "ozon",
  displayName: "Ozon",
  publicCredentialFields: ["clientId"],
  credentialFields: [
    { name: "clientId", label: "Client ID" },
    { name: "apiKey", label: "API key" },
  ],
  directory: flow(createApi, createDirectory),
  probes: flow(createApi, createProbes),
  stockWriter: flow(createApi, createStockWriter),
  stockReader: flow(createApi, createStockReader),
  orderFeed: flow(createApi, createOrderFeed),
  returnFeed: flow(createApi, createReturnFeed),
  fulfilment: flow(createApi, createFulfilment),
  notifications: flow(createApi, createNotifications),
  priceRules,
  priceWriter: flow(createApi, createPriceWriter),
  priceReader: flow(createApi, createPriceReader),
} satisfies Marketplace;
