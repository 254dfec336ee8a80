// Acting on orders that the seller ships. Amazon has no hand-over or call to accept a return, and sells its labels.
import type { Fulfilment } from "@shelfsync/ports";

import type { Api } from "../api";
import { GRACE_MS } from "../limits";
import { readAddress } from "./address";
import { answerCancellation, cancel } from "./cancel";
import { ship } from "./ship";

export const createFulfilment = (api: Api): Fulfilment => ({
  lateApplyMs: GRACE_MS,
  actions: {
    ship: (terms, attempt) => ship(api, terms, attempt),
    cancel: (terms, attempt) => cancel(api, terms, attempt),
    "answer-cancellation": (terms, attempt) => answerCancellation(api, terms, attempt),
  },
  address: ({ orderId }) => readAddress(api, orderId),
});
