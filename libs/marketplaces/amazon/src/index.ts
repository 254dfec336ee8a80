import { environmentField, type Marketplace } from "@shelfsync/ports";

import { createApi } from "./api";
import { consent } from "./consent";
import { createContentReader, createContentWriter } from "./content";
import { createDirectory } from "./directory";
import { createOrderFeed } from "./order-feed";
import { createPriceReader, createPriceWriter, priceRules } from "./prices";
import { createProbes } from "./probes";
import { createPublisher } from "./publisher";
import { renderContent } from "./render";
import { createReturnFeed } from "./return-feed";
import { createStockReader, createStockWriter } from "./stock";
import { countryOf, STORES } from "./stores";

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
  directory: (connection) => createDirectory(createApi(connection)),
  probes: (connection) => createProbes(createApi(connection)),
  stockWriter: (connection) => createStockWriter(createApi(connection)),
  stockReader: (connection) => createStockReader(createApi(connection)),
  orderFeed: (connection) => createOrderFeed(createApi(connection)),
  returnFeed: (connection) => createReturnFeed(createApi(connection)),
  priceRules,
  priceWriter: (connection) => createPriceWriter(createApi(connection)),
  priceReader: (connection) => createPriceReader(createApi(connection)),
  renderContent,
  contentWriter: (connection) => createContentWriter(createApi(connection)),
  contentReader: (connection) => createContentReader(createApi(connection)),
  publisher: (connection) => createPublisher(createApi(connection)),
} satisfies Marketplace;
