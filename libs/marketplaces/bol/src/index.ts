import { environmentField, type Marketplace } from "@shelfsync/ports";

import { createApi } from "./api";
import { createContentReader } from "./content-reader";
import { createContentWriter } from "./content-writer";
import { createDirectory } from "./directory";
import { createOrderFeed } from "./order-feed";
import { createPriceReader } from "./price-reader";
import { priceRules } from "./price-rules";
import { createPriceWriter } from "./price-writer";
import { createProbes } from "./probes";
import { createPublisher } from "./publisher";
import { renderContent } from "./render-content";
import { createReturnFeed } from "./return-feed";
import { createStockReader } from "./stock-reader";
import { createStockWriter } from "./stock-writer";

export const bol = {
  name: "bol",
  displayName: "bol",
  publicCredentialFields: ["clientId", "environment"],
  credentialFields: [
    { name: "clientId", label: "Client ID" },
    { name: "clientSecret", label: "Client secret" },
    environmentField("bol's demo environment"),
  ],
  directory: (connection) =>
    createDirectory(createApi(connection), connection.credentials.clientId?.trim() ?? ""),
  probes: (connection) => createProbes(createApi(connection)),
  stockWriter: (connection) => createStockWriter(createApi(connection)),
  stockReader: (connection) => createStockReader(createApi(connection)),
  orderFeed: (connection) => createOrderFeed(createApi(connection), connection.speed),
  returnFeed: (connection) => createReturnFeed(createApi(connection)),
  priceRules,
  priceWriter: (connection) => createPriceWriter(createApi(connection), connection.priceMemory),
  priceReader: (connection) => createPriceReader(createApi(connection)),
  renderContent,
  contentWriter: (connection) => createContentWriter(createApi(connection)),
  contentReader: (connection) => createContentReader(createApi(connection)),
  publisher: (connection) => createPublisher(createApi(connection)),
} satisfies Marketplace;
