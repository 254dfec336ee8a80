// Confirms that an rFBS return has arrived. The refund stays the seller's decision, in the portal.
import type { ReturnTerms } from "@shelfsync/domain";
import { type Attempt, clip, isNumericId, jsonInteger, listOf, type RequestStep } from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { RFBS_PREFIX } from "../return-feed";
import { STATES } from "../states";
import { DONE, doneWith, refused, write } from "./steps";

const actionSchema = z.object({ id: z.int(), name: z.string() });
const returnSchema = z.object({
  returns: z.object({
    state: z.object({ state: z.string() }),
    // Ozon's example wraps each action, and its schema does not.
    available_actions: listOf(
      z.union([actionSchema, z.object({ action: actionSchema }).transform(({ action }) => action)]),
    ),
  }),
});

/** Ozon publishes no action ids, and others refund or reject, so only a name that plainly says so will do. */
const RECEIPT = /^(подтвердить получение|товар получен|(я )?получил товар|confirm (product )?receipt)/i;
const MONEY = /деньг|денеж|компенс|refund|money/i;

export async function acceptReturn(
  api: Api,
  { returnId }: ReturnTerms,
  { sent }: Attempt,
): Promise<RequestStep> {
  if (!returnId.startsWith(RFBS_PREFIX))
    return doneWith("no-acceptance-needed", "Ozon settles an FBS return itself, so nothing was sent");
  const id = returnId.slice(RFBS_PREFIX.length);
  if (!isNumericId(id)) return refused("invalid-return-id", `Ozon has no return ${clip(returnId)}`);
  const return_id = jsonInteger(id);
  const { returns: found } = await api.post("/v2/returns/rfbs/get", { return_id }, returnSchema);
  const { state } = found.state;

  const actions = found.available_actions.items;
  const [action, ...others] = actions.filter(({ name }) => RECEIPT.test(name) && !MONEY.test(name));
  if (STATES.returnReceipt.has(state))
    return sent.length > 0
      ? DONE
      : doneWith("already-accepted", "Ozon has it as received or refunded already");
  if (action && others.length === 0)
    return write(api, "receive", "/v1/returns/rfbs/action/set", { return_id, id: action.id });
  const offered = clip(actions.map(({ name }) => name).join(", ") || "nothing");
  return refused(
    "accept-in-portal",
    `The return is in the state ${clip(state)}, and Ozon offers: ${offered}. Settle it in the portal.`,
  );
}
