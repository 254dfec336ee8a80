import { ORDER_REQUESTED_CHANNEL, ORDERS_CUED_CHANNEL, POLL_WANTED_CHANNEL } from "@shelfsync/catalog";
import { topics } from "@shelfsync/events";
import { MARKETPLACES_WITH_ORDERS } from "@shelfsync/registry";
import { positiveInteger, readSettings, type Service } from "@shelfsync/runtime";
import { serveAccounts } from "@shelfsync/workers";

import { watchAttention } from "./attention";
import { observeOrderLag } from "./order-lag";
import { paceLookUps } from "./pace-look-ups";
import { pacePolls } from "./pace-polls";
import { orderReader } from "./poll-orders";
import { pollReturns } from "./poll-returns";
import { findDueRequestActivities, requestActivities } from "./requests/activities";

export async function start(service: Service): Promise<void> {
  const settings = readSettings({
    /** The time between polls while no write waits for one. A marketplace's limit can make it longer. */
    SHELFSYNC_ORDER_POLL_MS: positiveInteger(10_000),
    /** The least time between polls while writes wait or notifications come. More means less load, and slower writes other than zeros. */
    SHELFSYNC_ORDER_EARLY_POLL_MS: positiveInteger(1),
  });
  const pace = {
    intervalMs: settings.SHELFSYNC_ORDER_POLL_MS,
    leastIntervalMs: settings.SHELFSYNC_ORDER_EARLY_POLL_MS,
  };
  const database = await serveAccounts(service, {
    name: "order-ingest",
    topic: topics.accounts,
    marketplaces: MARKETPLACES_WITH_ORDERS,
    channels: [ORDERS_CUED_CHANNEL, POLL_WANTED_CHANNEL, ORDER_REQUESTED_CHANNEL],
    findDue: findDueRequestActivities,
    activities(context, marketplace) {
      const link = context.link("orders");
      const [orders, returns] = [marketplace.orderFeed(link), marketplace.returnFeed(link)];
      const { poll, lookUp } = orderReader(context, orders, marketplace.orderLagMs);
      return [
        pacePolls(context, orders, pace, poll),
        ...(orders.lookUp ? [paceLookUps(context, lookUp)] : []),
        pollReturns(context, returns),
        ...(marketplace.fulfilment ? requestActivities(context, link, marketplace.fulfilment(link)) : []),
      ];
    },
  });
  watchAttention(database);
  observeOrderLag(database);
}
