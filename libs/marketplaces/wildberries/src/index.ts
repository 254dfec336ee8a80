import { environmentField, type Marketplace } from "@shelfsync/ports";
import { flow } from "es-toolkit";

import { createApi } from "./api";
import { createDirectory } from "./directory";
import { createFulfilment } from "./fulfilment";
import { createOrderFeed } from "./order-feed";
import { createPriceApi, createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { createPriceWriter } from "./price-writer";
import { createProbes } from "./probes";
import { createReturnFeed } from "./return-feed";
import { createStockReader, createStockWriter } from "./stock";

/** Its request limits are in limits.ts. */
export const wildberries = {
  name: "wildberries",
  displayName: "Wildberries",
  publicCredentialFields: ["environment"],
  credentialFields: [
    { name: "token", label: "API token" },
    { name: "clientSecret", label: "Service secret", optional: true },
    environmentField("Wildberries' sandbox"),
  ],
  directory: flow(createApi, createDirectory),
  probes: createProbes,
  stockWriter: flow(createApi, createStockWriter),
  stockReader: flow(createApi, createStockReader),
  orderFeed: flow(createApi, createOrderFeed),
  returnFeed: flow(createApi, createReturnFeed),
  fulfilment: flow(createApi, createFulfilment),
  priceRules,
  priceWriter: flow(createPriceApi, createPriceWriter),
  priceReader: flow(createPriceApi, createPriceReader),
} satisfies Marketplace;
