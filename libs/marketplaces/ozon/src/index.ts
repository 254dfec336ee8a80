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

export const ozon = {
  name: "ozon",
  displayName: "Ozon",
  publicCredentialFields: ["clientId"],
  credentialFields: [
    { name: "clientId", label: "Client ID" },
    { name: "apiKey", label: "API key" },
  ],
  directory: (connection) => createDirectory(createApi(connection)),
  probes: (connection) => createProbes(createApi(connection)),
  stockWriter: (connection) => createStockWriter(createApi(connection)),
  stockReader: (connection) => createStockReader(createApi(connection)),
  orderFeed: (connection) => createOrderFeed(createApi(connection), connection.speed),
  returnFeed: (connection) => createReturnFeed(createApi(connection)),
  priceRules,
  priceWriter: (connection) => createPriceWriter(createApi(connection), connection),
  priceReader: (connection) => createPriceReader(createApi(connection)),
} satisfies Marketplace;
