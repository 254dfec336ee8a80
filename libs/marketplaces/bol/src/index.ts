import { environmentField, type Marketplace } from "@shelfsync/ports";
import { flow } from "es-toolkit";

import { createApi } from "./api";
import { createContentReader } from "./content-reader";
import { createContentWriter } from "./content-writer";
import { createDirectory } from "./directory";
import { createFulfilment } from "./fulfilment";
import { createNotifications } from "./notifications";
import { createOrderFeed } from "./order-feed";
import { priceRules } from "./price-rules";
import { createPriceReader, createPriceWriter } from "./prices";
import { createProbes } from "./probes";
import { createPublisher } from "./publisher";
import { renderContent } from "./render-content";
import { createReturnFeed } from "./return-feed";
import { createStockReader, createStockWriter } from "./stock";

/** Its request limits are in limits.ts. */
export const bol = {
  name: "bol",
  displayName: "bol",
  publicCredentialFields: ["clientId", "environment"],
  credentialFields: [
    { name: "clientId", label: "Client ID" },
    { name: "clientSecret", label: "Client secret" },
    environmentField("bol's demo environment"),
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
  renderContent,
  contentWriter: flow(createApi, createContentWriter),
  contentReader: flow(createApi, createContentReader),
  publisher: flow(createApi, createPublisher),
} satisfies Marketplace;
