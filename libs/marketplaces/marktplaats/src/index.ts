import { type Connection, environmentField, type Marketplace } from "@shelfsync/ports";
import { flow } from "es-toolkit";

import { type Api, createApi } from "./api";
import { createContentWriter, createPriceWriter, createStockWriter } from "./api-writers";
import { consent } from "./consent";
import { createDirectory } from "./directory";
import { createFeedContentWriter, createFeedPriceWriter, createFeedStockWriter } from "./feed-writers";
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

/** Its request limits are in limits.ts. */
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
  directory: flow(createApi, createDirectory),
  probes: flow(createApi, createProbes),
  stockWriter: byDelivery({ api: createStockWriter, feed: createFeedStockWriter }),
  stockReader: flow(createApi, createStockReader),
  priceRules,
  priceWriter: byDelivery({ api: createPriceWriter, feed: createFeedPriceWriter }),
  priceReader: flow(createApi, createPriceReader),
  renderContent,
  contentWriter: byDelivery({ api: createContentWriter, feed: createFeedContentWriter }),
  contentReader: flow(createApi, createContentReader),
  publisher: flow(createApi, createPublisher),
  offerFeed: byDelivery({ api: () => undefined, feed: createOfferFeed }),
} satisfies Marketplace;
