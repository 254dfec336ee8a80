// rFBS with the seller's carrier. Verdicts come per posting inside a 200.
import { z } from "zod";

import type { Call } from "../../core/call";
import { firstSku, type Part } from "../../core/order-book";
import { SECOND_MS } from "../../core/time";
import { integrationOf, noteProgress } from "../progress";
import { type Operations, parseBody } from "../wire";
import { type Desk, listedPart, requirePart } from "./desk";

const TRANSITION_MS = SECOND_MS;

const trackingRequest = z.object({
  tracking_numbers: z
    .array(z.object({ posting_number: z.string(), tracking_number: z.string().min(1) }))
    .max(20),
});
const deliveringRequest = z.object({ posting_number: z.array(z.string()) });

export function deliveryOperations({ account, act }: Desk): Operations {
  function verdicts<Item extends { posting_number: string }>(
    call: Call,
    step: string,
    items: Item[],
    problemOf: (part: Part, integration: string) => string | undefined,
    apply: (part: Part, item: Item) => void,
  ): object {
    const heard = call.surviving(items, ({ posting_number }) => {
      const part = listedPart(account, posting_number);
      return part && firstSku(part);
    });
    const result = heard.map((item) => {
      const order = item.posting_number;
      const part = listedPart(account, order);
      const error = part ? problemOf(part, integrationOf(account, part.locationId)) : "POSTING_NOT_FOUND";
      if (part && !error && !call.ignored) apply(part, item);
      else account.logOrderAct({ order, step, outcome: error ? "refused" : "ignored" });
      return { posting_number: order, result: !error, error: error ?? "" };
    });
    return { result };
  }

  const setOff = account.agenda.define("delivering", (order: string, atMs) => {
    const part = requirePart(account, order);
    if (part.state !== "packed") {
      account.logOrderAct({ order, step: "delivering", outcome: "refused" });
      return;
    }
    act(atMs).advance([part], "shipped");
    const shippedUnits = part.lines.reduce((sum, line) => sum + line.quantity, 0);
    account.logOrderAct({ order, step: "delivering", outcome: "applied", shippedUnits });
  });

  return {
    "/v2/fbs/posting/tracking-number/set": {
      role: "Posting FBS",
      run: (call) =>
        verdicts(
          call,
          "tracking",
          parseBody(trackingRequest, call).tracking_numbers,
          ({ state }, integration) => {
            if (!["non_integrated", "3pl_tracking"].includes(integration))
              return "HAS_INCORRECT_TPL_INTEGRATION_TYPE";
            return state === "packed" || state === "shipped" ? undefined : "HAS_INCORRECT_STATUS";
          },
          (part, { tracking_number: trackingNumber }) => {
            noteProgress(account, part, { trackingNumber });
            account.logOrderAct({ order: part.id, step: "tracking", outcome: "applied" });
          },
        ),
    },

    "/v2/fbs/posting/delivering": {
      role: "Posting FBS",
      run: (call) =>
        verdicts(
          call,
          "delivering",
          parseBody(deliveringRequest, call).posting_number.map((id) => ({ posting_number: id })),
          ({ state }, integration) => {
            if (integration !== "non_integrated") return "HAS_INCORRECT_TPL_INTEGRATION_TYPE";
            return state === "packed" ? undefined : "TRANSITION_IS_NOT_POSSIBLE";
          },
          (part) => setOff(part.id, account.scaled(TRANSITION_MS)),
        ),
    },
  };
}
