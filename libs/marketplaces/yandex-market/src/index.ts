import type { Marketplace } from "@shelfsync/ports";

import { createApi } from "./api";
import { createDirectory } from "./directory";
import { createOrderFeed } from "./order-feed";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { createPriceWriter } from "./price-writer";
import { createProbes } from "./probes";
import { createReturnFeed } from "./return-feed";
import { createStockReader } from "./stock-reader";
import { createStockWriter } from "./stock-writer";

export const yandexMarket = {
  name: "yandex-market",
  displayName: "Yandex Market",
  publicCredentialFields: ["businessId"],
  credentialFields: [
    { name: "businessId", label: "Business ID" },
    { name: "apiKey", label: "API key" },
  ],
  directory: (connection) => createDirectory(createApi(connection)),
  probes: (connection) => createProbes(createApi(connection)),
  stockWriter: (connection) => createStockWriter(createApi(connection)),
  stockReader: (connection) => createStockReader(createApi(connection)),
  orderFeed: (connection) => createOrderFeed(createApi(connection)),
  returnFeed: (connection) => createReturnFeed(createApi(connection)),
  priceRules,
  priceWriter: (connection) => createPriceWriter(createApi(connection), connection.priceMemory),
  priceReader: (connection) => createPriceReader(createApi(connection)),
} satisfies Marketplace;
