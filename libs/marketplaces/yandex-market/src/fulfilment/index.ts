import { type Fulfilment, MINUTE_MS } from "@shelfsync/ports";

import type { Api } from "../api";
import { readAddress } from "./address";
import { answerCancellation, cancel } from "./cancel";
import { handOver } from "./hand-over";
import { readActs, readLabels } from "./printing";
import { ship } from "./ship";

/** The specifications that this client follows have no call that accepts a return. */
export function createFulfilment(api: Api): Fulfilment {
  return {
    lateApplyMs: 5 * MINUTE_MS,
    actions: {
      ship: ship(api),
      cancel: cancel(api),
      "answer-cancellation": answerCancellation(api),
      "hand-over": handOver(api),
    },
    labels: (orders) => readLabels(api, orders),
    papers: (ids) => readActs(api, ids),
    address: (order) => readAddress(api, order),
  };
}
