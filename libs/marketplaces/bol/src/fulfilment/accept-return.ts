// Our id of a return is bol's RMA id. That is what is handled, but only the return that holds it can be read by id.
import type { ReturnTerms } from "@shelfsync/domain";
import { type Attempt, clip, MINUTE_MS, type RequestStep, sizeOf, unknownError } from "@shelfsync/ports";
import { sumBy } from "es-toolkit";

import type { Api } from "../api";
import { LIMITS } from "../limits";
import { getReturn, listReturns, type ReturnItem } from "../return-feed";
import { DONE, doneWith, memoOf, refused, waiting, writeUnlessUnderWay } from "./steps";

const ACCEPTING = new Set(["RETURN_RECEIVED", "STILL_APPROVED", "STILL_RECEIVED"]);
/** Handled returns are listed newest first, and the list has no end in sight. */
const HANDLED_PAGES = 5;

async function findReturnId(api: Api, rmaId: string): Promise<string | undefined> {
  for (const handled of [false, true]) {
    for (let page = 1; !handled || page <= HANDLED_PAGES; page++) {
      const listed = await listReturns(api, handled, page);
      if (sizeOf(listed) === 0) break;
      const found = listed.items.find((each) => each.returnItems.items.some((item) => item.rmaId === rmaId));
      if (found) return found.returnId;
    }
  }
  return undefined;
}

/** Undefined for a return that nobody has handled. A second handling would replace the first. */
function endOf(
  item: ReturnItem,
  quantity: number,
  returnId: string,
  attempt: Attempt,
): RequestStep | undefined {
  const results = item.processingResults.items;
  const accepted = sumBy(results, (result) =>
    result.processingResult === "ACCEPTED" && ACCEPTING.has(result.handlingResult ?? "")
      ? (result.quantity ?? item.expectedQuantity)
      : 0,
  );
  if (accepted >= quantity)
    return attempt.sent.length > 0 ? DONE : doneWith("already-accepted", "It was accepted already.");
  // It can show as handled before the result of our own write does.
  const awaitsResult = attempt.sent.length > 0 && item.handled === true && results.length === 0;
  if (awaitsResult || results.some((result) => result.processingResult === "PENDING"))
    return waiting("processing", "bol is processing the return", MINUTE_MS, { ...memoOf(attempt), returnId });
  if (item.handled !== true && sizeOf(item.processingResults) === 0) return undefined;
  const shown = results.map((each) => [each.quantity, each.handlingResult, each.processingResult].join(" "));
  const message = `It was handled otherwise (${clip(shown.join(", "))}). Change that in your bol seller account.`;
  return refused("already-handled", message);
}

export async function acceptReturn(api: Api, terms: ReturnTerms, attempt: Attempt): Promise<RequestStep> {
  const { returnId: rmaId, quantity } = terms;
  const returnId = memoOf(attempt).returnId ?? (await findReturnId(api, rmaId));
  if (returnId === undefined)
    return refused(
      "unknown-return",
      "bol does not list it among the open or recent returns. Check your seller account.",
    );
  const item = (await getReturn(api, returnId)).returnItems.items.find((each) => each.rmaId === rmaId);
  if (!item) throw unknownError("unreadable", "The return's details lack this item");
  if (quantity > item.expectedQuantity)
    return refused("too-many-units", `The buyer returns ${item.expectedQuantity}, not ${quantity}.`);

  const body = { handlingResult: "RETURN_RECEIVED", quantityReturned: quantity };
  const path = `/retailer/returns/${encodeURIComponent(rmaId)}`;
  return (
    endOf(item, quantity, returnId, attempt) ??
    writeUnlessUnderWay(
      api,
      {
        name: "accept-return",
        eventType: "HANDLE_RETURN_ITEM",
        entityIds: [rmaId],
        request: { method: "PUT", path, body, limit: LIMITS.oneReturn },
        memo: { returnId },
      },
      attempt,
    )
  );
}
