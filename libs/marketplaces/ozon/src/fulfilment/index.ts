import { type Fulfilment, MINUTE_MS } from "@shelfsync/ports";

import type { Api } from "../api";
import { acceptReturn } from "./accept-return";
import { address } from "./address";
import { answerCancellation, cancel } from "./cancel";
import { labels, papers } from "./documents";
import { handOver } from "./hand-over";
import { ship } from "./ship";

export const createFulfilment = (api: Api): Fulfilment => ({
  lateApplyMs: 2 * MINUTE_MS,
  actions: {
    ship: (terms, attempt) => ship(api, terms, attempt),
    cancel: (terms, attempt) => cancel(api, terms, attempt),
    "answer-cancellation": (terms, attempt) => answerCancellation(api, terms, attempt),
    "accept-return": (terms, attempt) => acceptReturn(api, terms, attempt),
    "hand-over": (terms, attempt) => handOver(api, terms, attempt),
  },
  labels: (orders) => labels(api, orders),
  papers: (carriageIds) => papers(api, carriageIds),
  address: (order) => address(api, order.orderId),
});
