// Confirms each FBS shop's next shipment. They are chosen once, so that a repeat cannot go on to the next day's.
import type { HandOverTerms } from "@shelfsync/domain";
import { clip, type NextStep, refusedError, type WriteStep } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, Refusal } from "../api";
import { isOpen, layoutOf, layoutWith } from "../layout";
import { LIMITS } from "../limits";
import { moscowDay, readShipment, type Shipment, shipmentPath, shipmentsOf } from "./shipments";
import { refused, writeStep } from "./steps";

const planSchema = z.object({
  toClose: z.array(z.string()),
  /** Today's, of shops that have nothing more to close. Their papers may still be wanted. */
  closed: z.array(z.string()),
  obstacles: z.array(z.object({ code: z.string(), message: z.string() })),
});
type Plan = z.infer<typeof planSchema>;

async function fbsShops(api: Api, location: string | undefined): Promise<string[]> {
  const { shops, places } = await layoutWith(layoutOf(api), location === undefined ? [] : [location]);
  const ids = shops.filter((shop) => isOpen(shop) && shop.placementType === "FBS").map(({ id }) => id);
  if (location === undefined) return ids;
  const place = places.find(({ id }) => id === location);
  if (!place) throw refusedError("unknown-location", `Yandex Market has no warehouse ${clip(location)}`);
  return ids.filter((id) => place.warehouses.some(({ campaignId }) => campaignId === id));
}

const tooEarly = (campaignId: string, { day, time }: Shipment, preface = ""): Plan["obstacles"][number] => ({
  code: "too-early",
  message: `${preface}The shipment of shop ${campaignId} is due on ${day} at ${time}, Moscow time. It can be closed once its orders are packed and the cutoff in the portal's schedule has passed.`,
});

async function planShop(api: Api, campaignId: string, nowMs: number, plan: Plan): Promise<void> {
  const today = moscowDay(nowMs);
  const shipments = await shipmentsOf(api, campaignId, nowMs);
  const open = shipments.filter(({ isClosed }) => !isClosed);
  const closed = shipments.filter(({ isClosed, day }) => isClosed && day >= today);
  const upcoming = open.find(({ day }) => day >= today);
  // Or a second hand-over would go on to the next day's.
  const next = upcoming && closed.some(({ day }) => day < upcoming.day) ? undefined : upcoming;
  // An overdue one comes second, so that it cannot stand in the way of today's.
  const overdue = open.filter(({ day }) => day < today);
  const candidates = next?.day === today ? [next, ...overdue] : [...overdue, ...(next ? [next] : [])];
  for (const { id } of candidates) {
    if ((await readShipment(api, id)) === "forming") continue;
    plan.toClose.push(id);
    if (next?.day === today && id !== next.id)
      plan.obstacles.push(
        tooEarly(campaignId, next, "An overdue shipment was closed, and today's was skipped. "),
      );
    return;
  }
  plan.closed.push(...closed.map(({ id }) => id));
  if (next) plan.obstacles.push(tooEarly(campaignId, next));
}

async function makePlan(api: Api, location: string | undefined, nowMs: number): Promise<Plan> {
  const plan: Plan = { toClose: [], closed: [], obstacles: [] };
  for (const campaignId of await fbsShops(api, location)) {
    try {
      await planShop(api, campaignId, nowMs, plan);
    } catch (error) {
      // Such as an Express shop, which has no shipments. The other shops go on.
      if (!(error instanceof Refusal)) throw error;
      plan.obstacles.push({ code: error.code, message: error.message });
    }
  }
  return plan;
}

/** Yandex tells these refusals apart only by their words. */
function explain(error: unknown): never {
  const words = error instanceof Refusal ? error.faults.map(({ message }) => message).join(" ") : "";
  if (/not been processed/i.test(words)) {
    const ids = clip(/orderIds: '([\d, ]+)'/.exec(words)?.[1] ?? "see the portal");
    throw refusedError(
      "unpacked-orders",
      `Ship, cancel or postpone the shipment's other orders first: ${ids}`,
    );
  }
  throw /cutoff time/i.test(words) ? refusedError("too-early", clip(words)) : error;
}

function confirmStep(api: Api, id: string, memo: Plan): WriteStep {
  const path = `${shipmentPath(id)}/confirm`;
  const step = writeStep(api, `confirm/${id}`, { path, body: {}, limit: LIMITS.shipmentConfirmations });
  return { ...step, memo, send: (send) => step.send(send).catch(explain) };
}

export const handOver =
  (api: Api): NextStep<HandOverTerms> =>
  async ({ location, dropOffPoint }, { memo, now }) => {
    const plan = planSchema.safeParse(memo).data ?? (await makePlan(api, location, now.getTime()));
    for (const id of plan.toClose) {
      if ((await readShipment(api, id)) !== "closed") return confirmStep(api, id, plan);
    }

    const handOverIds = [...plan.toClose, ...plan.closed];
    const code = plan.obstacles[0]?.code;
    const message = plan.obstacles.map((obstacle) => obstacle.message).join(" ");
    if (handOverIds.length === 0) {
      if (code) return refused(code, message);
      return refused("nothing-to-hand-over", "No shipment at Yandex Market holds orders to hand over");
    }
    const done = { status: "done", handOverIds } as const;
    if (plan.toClose.length === 0)
      return { ...done, code: "already-closed", message: `It was closed already. ${message}`.trim() };
    if (code) return { ...done, code, message };
    if (dropOffPoint === undefined) return done;
    return { ...done, code: "drop-off-point-ignored", message: "The drop-off point is set in the portal" };
  };
