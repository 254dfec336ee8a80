import { environmentField, type Marketplace } from "@shelfsync/ports";

import { createApi } from "./api";
import { createDirectory } from "./directory";
import { createOrderFeed } from "./order-feed";
import { createPriceApi } from "./price-api";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { createPriceWriter } from "./price-writer";
import { createProbes } from "./probes";
import { createReturnFeed } from "./return-feed";
import { createStockReader } from "./stock-reader";
import { createStockWriter } from "./stock-writer";

export const wildberries = {
  name: "wildberries",
  displayName: "Wildberries",
  publicCredentialFields: ["environment"],
  credentialFields: [
    { name: "token", label: "API token" },
    { name: "clientSecret", label: "Service secret", optional: true },
    environmentField("Wildberries' sandbox"),
  ],
  directory: (connection) => createDirectory(createApi(connection)),
  probes: createProbes,
  stockWriter: (connection) => createStockWriter(createApi(connection), connection.speed),
  stockReader: (connection) => createStockReader(createApi(connection)),
  orderFeed: (connection) => createOrderFeed(createApi(connection), connection.speed),
  returnFeed: (connection) => createReturnFeed(createApi(connection)),
  priceRules,
  priceWriter: (connection) => createPriceWriter(createPriceApi(connection)),
  priceReader: (connection) => createPriceReader(createPriceApi(connection)),
} satisfies Marketplace;
