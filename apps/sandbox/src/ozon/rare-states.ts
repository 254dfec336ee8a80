// States that no order action leads to, such as arbitration. The control API sets them by Ozon's own names.
import { z } from "zod";

import { ControlError } from "../core/control-error";
import type { Part, Return } from "../core/order-book";
import type { Shop } from "../core/simulator";
import type { OzonAccount } from "./settings";

const postingInput = z.strictObject({
  posting: z.string(),
  status: z.string(),
  substatus: z.string().optional(),
});
const returnInput = z.strictObject({ posting: z.string(), state: z.string(), group: z.string().optional() });

type PostingState = z.infer<typeof postingInput> & { readonly over: Part["state"] };
type ReturnState = z.infer<typeof returnInput> & { readonly atMs: number };

/** It lasts until an order action moves the posting on. */
export function rareStatusOf(account: OzonAccount, part: Part): PostingState | undefined {
  const set = account.table<PostingState>("posting-states").rows.get(part.id);
  return set?.over === part.state ? set : undefined;
}

export const rareReturnStateOf = (account: OzonAccount, item: Return): ReturnState | undefined =>
  account.table<ReturnState>("return-states").rows.get(item.partId);

export function stateActions(account: OzonAccount): Shop["actions"] {
  function partNamed(posting: string): Part {
    const part = account.orders.part(posting);
    if (!part) throw new ControlError(404, `${account.row.name} has no posting ${posting}`);
    return part;
  }

  return {
    "set-posting-status"(input) {
      const given = postingInput.parse(input);
      const part = partNamed(given.posting);
      account.table<PostingState>("posting-states").put(part.id, { ...given, over: part.state });
      account.orders.save(Object.assign(part, { statusChangedMs: account.now() }));
      return given;
    },
    "set-return-state"(input) {
      const given = returnInput.parse(input);
      const { id } = partNamed(given.posting);
      account.table<ReturnState>("return-states").put(id, { ...given, atMs: account.now() });
      return given;
    },
  };
}
