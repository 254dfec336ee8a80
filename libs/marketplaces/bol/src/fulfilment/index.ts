import type { Fulfilment } from "@shelfsync/ports";

import type { Api } from "../api";
import { acceptReturn } from "./accept-return";
import { readAddress } from "./address";
import { answerCancellation, cancel } from "./cancel";
import { ship } from "./ship";
import { LATE_APPLY_MS } from "./steps";

export const createFulfilment = (api: Api): Fulfilment => ({
  // Until a write shows as a process. The process itself can take hours, and is waited for.
  lateApplyMs: LATE_APPLY_MS,
  actions: {
    ship: (terms, attempt) => ship(api, terms, attempt),
    cancel: (terms, attempt) => cancel(api, terms, attempt),
    "answer-cancellation": (terms, attempt) => answerCancellation(api, terms, attempt),
    "accept-return": (terms, attempt) => acceptReturn(api, terms, attempt),
  },
  address: ({ orderId }) => readAddress(api, orderId),
});
