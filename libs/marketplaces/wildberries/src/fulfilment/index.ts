import { type Fulfilment, MINUTE_MS } from "@shelfsync/ports";

import { type Api, forDbs } from "../api";
import { isDbsOrder } from "../handling";
import { labelsOf } from "../stickers";
import { addressOf } from "./address";
import { cancel } from "./cancel";
import { handOver } from "./hand-over";
import { ship } from "./ship";
import { barcodesOf } from "./supplies";

/** Buyers cancel without asking, and the returns that we report need no answer. */
export function createFulfilment(api: Api): Fulfilment {
  const dbs = forDbs(api);
  return {
    lateApplyMs: 2 * MINUTE_MS,
    actions: {
      ship: (terms, attempt) => ship(isDbsOrder(attempt.stored) ? dbs : api, terms, attempt),
      cancel: (terms, attempt) => cancel(isDbsOrder(attempt.stored) ? dbs : api, terms, attempt),
      "hand-over": (terms, attempt) => handOver(api, terms, attempt),
    },
    labels: (orders) => labelsOf(api, orders),
    papers: (supplyIds) => barcodesOf(api, supplyIds),
    address: (order) => addressOf(dbs, order),
  };
}
