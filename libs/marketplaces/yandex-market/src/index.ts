import type { Marketplace } from "@shelfsync/ports";
import { flow } from "es-toolkit";

import { createApi } from "./api";
import { createDirectory } from "./directory";
import { createFulfilment } from "./fulfilment/index";
import { notifications } from "./notifications";
import { createOrderFeed } from "./order-feed";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { createPriceWriter } from "./price-writer";
import { createProbes } from "./probes";
import { createReturnFeed } from "./return-feed";
import { createStockReader } from "./stock-reader";
import { createStockWriter } from "./stock-writer";

/** Its request limits are in limits.ts. */
export const yandexMarket = {
  name: "yandex-market",
  displayName: "Yandex Market",
  publicCredentialFields: ["businessId"],
  credentialFields: [
    { name: "businessId", label: "Business ID" },
    { name: "apiKey", label: "API key" },
  ],
  directory: flow(createApi, createDirectory),
  probes: flow(createApi, createProbes),
  stockWriter: flow(createApi, createStockWriter),
  stockReader: flow(createApi, createStockReader),
  orderFeed: flow(createApi, createOrderFeed),
  returnFeed: flow(createApi, createReturnFeed),
  fulfilment: flow(createApi, createFulfilment),
  notifications,
  priceRules,
  priceWriter: flow(createApi, createPriceWriter),
  priceReader: flow(createApi, createPriceReader),
} satisfies Marketplace;
