import { type Connection, environmentField, type Marketplace } from "@shelfsync/ports";

import { type Api, createApi } from "./api";
import { createContentWriter, createPriceWriter, createStockWriter } from "./api-writers";
import { consent } from "./consent";
import { createDirectory } from "./directory";
import { createFeedContentWriter, createFeedPriceWriter, createFeedStockWriter } from "./feed";
import { createOfferFeed } from "./offer-feed";
import { priceRules } from "./prices";
import { createProbes } from "./probes";
import { createPublisher } from "./publisher";
import { createContentReader, createPriceReader, createStockReader } from "./readers";
import { renderContent } from "./render-content";

function byDelivery<T>(factories: Record<Api["via"], (api: Api) => T>): (connection: Connection) => T {
  return (connection) => {
    const api = createApi(connection);
    return factories[api.via](api);
  };
}

export const marktplaats = {
  name: "marktplaats",
  displayName: "Marktplaats",
  publicCredentialFields: ["clientId", "via", "environment"],
  credentialFields: [
    { name: "clientId", label: "Client ID" },
    { name: "clientSecret", label: "Client secret" },
    { name: "refreshToken", label: "Refresh token" },
    {
      name: "via",
      label: "Delivery",
      optional: true,
      choices: [
        { value: "api", label: "API calls" },
        { value: "feed", label: "Daily feed" },
      ],
    },
    environmentField("Marktplaats sandbox"),
  ],
  consent,
  directory: (connection) => createDirectory(createApi(connection)),
  probes: (connection) => createProbes(createApi(connection)),
  stockWriter: byDelivery({ api: createStockWriter, feed: createFeedStockWriter }),
  stockReader: (connection) => createStockReader(createApi(connection)),
  priceRules,
  priceWriter: byDelivery({ api: createPriceWriter, feed: createFeedPriceWriter }),
  priceReader: (connection) => createPriceReader(createApi(connection)),
  renderContent,
  contentWriter: byDelivery({ api: createContentWriter, feed: createFeedContentWriter }),
  contentReader: (connection) => createContentReader(createApi(connection)),
  publisher: (connection) => createPublisher(createApi(connection)),
  offerFeed: byDelivery({ api: () => undefined, feed: createOfferFeed }),
} satisfies Marketplace;
