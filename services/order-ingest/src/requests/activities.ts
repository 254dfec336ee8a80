// Carries an account's stored requests out (G13). turn.ts has the rule; this gives it the database and the marketplace.

import {
  cueOrders,
  findDueRequests,
  ORDER_REQUESTED_CHANNEL,
  permitRequestWrite,
  readNextRequest,
  readOrders,
  saveRequestTurn,
  storableText,
  type NextRequest,
  type Sql,
} from "@shelfsync/catalog";
import type { OrderAction } from "@shelfsync/domain";
import { PERMIT_MS, permittedSend } from "@shelfsync/lanes";
import type { Fulfilment, VendorError } from "@shelfsync/ports";
import { meter } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";
import type { AccountContext, Activity, DueActivity } from "@shelfsync/workers";

import { takeTurn } from "./turn";

/** Two activities, as a cancellation can wait minutes for its limit, and parcels must not wait behind it. */
const ACTIVITY_OF: Readonly<Record<OrderAction, string>> = {
  ship: "shipping",
  "hand-over": "shipping",
  cancel: "cancelling",
  "answer-cancellation": "cancelling",
  "accept-return": "cancelling",
};
const ACTIVITIES = Map.groupBy(Object.keys(ACTIVITY_OF) as OrderAction[], (action) => ACTIVITY_OF[action]);

const endedRequests = meter().createCounter("shelfsync_order_requests", {
  description: "Requests to act on orders that have ended, by `action` and `state`.",
});

export async function findDueRequestActivities(sql: Sql): Promise<DueActivity[]> {
  return (await findDueRequests(sql)).map((due) => ({ ...due, activity: ACTIVITY_OF[due.action] }));
}

export function requestActivities(
  context: AccountContext,
  link: VendorLink,
  fulfilment: Fulfilment,
): Activity[] {
  return [...ACTIVITIES].map(([name, actions]) => ({
    name,
    hears: (event) => (event === ORDER_REQUESTED_CHANNEL ? 0 : Infinity),
    async step(faults) {
      const request = await readNextRequest(context.database, context.account, actions);
      if (!request) return faults.clear().then(() => Infinity);
      const dueInMs = request.dueAt.getTime() - request.now.getTime();
      if (dueInMs > 0) return dueInMs;
      const fault = await advance(context, link, fulfilment, request);
      if (fault) throw fault;
      await faults.clear();
      return 0;
    },
  }));
}

/** Takes one turn and stores it. Gives the fault for which the account should back off. */
async function advance(
  context: AccountContext,
  link: VendorLink,
  fulfilment: Fulfilment,
  request: NextRequest,
): Promise<VendorError | undefined> {
  const { database, account, fence, clock, log } = context;
  const { id, action, orderId } = request;
  // The database's clock, which every replica shares.
  const offsetMs = request.now.getTime() - clock.nowMs();
  const held = { id, revision: request.revision, wasDenied: false };

  const [stored] = await readOrders(database, account, [orderId]);
  const result = await takeTurn(
    { ...request, stored },
    {
      fulfilment,
      speed: account.speed,
      flightMs: link.timeoutMs + 2 * PERMIT_MS,
      nowMs: () => clock.nowMs() + offsetMs,
      sendAfterStoring: (progress) =>
        permittedSend(link, async () => {
          const next = await permitRequestWrite(database, held, storable(progress()), fence);
          Object.assign(held, { revision: next ?? held.revision, wasDenied: next === undefined });
          return next !== undefined;
        }),
    },
  );
  // Nothing left, and the next turn reads the order again.
  if (held.wasDenied) return undefined;
  if (!("end" in result)) {
    const { fault, ...update } = result;
    await saveRequestTurn(database, held, storable({ ...update, state: "pending" }));
    return fault;
  }

  const { end, progress } = result;
  if (!(await saveRequestTurn(database, held, storable({ ...end, progress })))) return undefined;
  endedRequests.add(1, { marketplace: account.marketplace, action, state: end.state });
  log.info({ request: id, order: orderId, action, state: end.state, vendor_code: end.code }, "order request");
  // Another request of this order may have waited for it.
  for (const name of ACTIVITIES.keys()) context.wake(name);
  await cueOrders(database, account, stored ? [orderId] : []);
  return undefined;
}

/** A marketplace's words may hold what Postgres refuses. */
function storable<const T extends object>(value: T): T {
  const clean = (key: string, each: unknown): unknown => {
    if (typeof each !== "string") return each;
    return key === "code" || key === "message"
      ? storableText(each)
      : each.replaceAll("\0", "").toWellFormed();
  };
  return JSON.parse(JSON.stringify(value, clean)) as T;
}
