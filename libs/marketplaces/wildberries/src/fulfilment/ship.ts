// FBS: into a supply, then the marking code. DBS: confirm, the marking code, then deliver.
import type { ShipTerms } from "@shelfsync/domain";
import type { Attempt, RequestStep } from "@shelfsync/ports";

import type { Api } from "../api";
import { LINE_ID } from "../task";
import { labelOf, ruleFor } from "../task-states";
import { CODE_NEEDED, type Marking, markingsOf, markingStep } from "./marking";
import { NEW_SUPPLY, pack } from "./pack";
import { dbsStatusWrite, readTask, refused } from "./steps";

const CODE_LENGTH = { min: 16, max: 135 };

function faultIn({ lines = [], markingCodes = {} }: ShipTerms): RequestStep | undefined {
  if (lines.some(({ lineId, quantity }) => lineId !== LINE_ID || quantity !== 1))
    return refused("no-partial-shipment", `A Wildberries order is one unit, on the line ${LINE_ID}`);
  const { min, max } = CODE_LENGTH;
  const isSound = Object.entries(markingCodes).every(
    ([lineId, codes]) =>
      lineId === LINE_ID && codes.length <= 1 && codes.every(({ length }) => length >= min && length <= max),
  );
  if (isSound) return undefined;
  return refused(
    "invalid-marking-code",
    `Give one marking code of ${min} to ${max} characters, for the line ${LINE_ID}`,
  );
}

const isUnused = (code: string | undefined, markings: readonly Marking[]): boolean =>
  code !== undefined && !markings.some(({ value }) => value === code);

function shipped(
  { carrier, trackingNumber }: ShipTerms,
  isOurs: boolean,
  isCodeUnused: boolean,
): RequestStep {
  const done = (code: string, message: string): RequestStep => ({ status: "done", code, message });
  if (!isOurs) return done("already-shipped", "It was packed or shipped already");
  if (isCodeUnused)
    return done("marking-codes-ignored", "Wildberries did not take the marking code for this order");
  if (carrier || trackingNumber)
    return done("tracking-ignored", "Wildberries takes no carrier or tracking number");
  return { status: "done" };
}

export async function ship(api: Api, terms: ShipTerms, attempt: Attempt): Promise<RequestStep> {
  const { orderId: id } = terms;
  const task = await readTask(api, id);
  const leftByOurHand = ruleFor(task) === "gone" && attempt.sent.includes("deliver");
  if (leftByOurHand) return shipped(terms, true, false);
  if (task.state === "cancelled") return refused("already-cancelled", `It is cancelled (${labelOf(task)})`);
  const code = terms.markingCodes?.[LINE_ID]?.[0];
  const isOurs = attempt.sent.some((name) => name !== NEW_SUPPLY);
  if (task.state === "left" || task.supplierStatus === "complete")
    return shipped(terms, isOurs, isOurs && isUnused(code, code ? await markingsOf(api, id) : []));

  const fault = faultIn(terms);
  if (fault) return fault;
  if (task.supplierStatus === "new") {
    if (code === undefined && attempt.stored?.handling?.needsMarkingCodes) return CODE_NEEDED;
    return task.isDbs ? dbsStatusWrite(api, "confirm", id) : pack(api, id, attempt);
  }

  const markings = await markingsOf(api, id);
  const step = markingStep(api, id, markings, code);
  if (step) return step;
  if (task.isDbs) return dbsStatusWrite(api, "deliver", id);
  return shipped(terms, isOurs, isUnused(code, markings));
}
