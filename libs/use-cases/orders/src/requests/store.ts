// G13: a request is stored before it is answered. order-ingest carries it out.

import {
  addRequests,
  applyOwnOrders,
  databaseNow,
  readChannels,
  readStandingRequests,
  validItems,
  type Channel,
  type NewRequest,
  type ParsedItems,
  type Sql,
  type StandingRequest,
} from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import type { Order, OrderAction } from "@shelfsync/domain";
import { Refusal } from "@shelfsync/runtime";

import { readFetchedAddresses } from "../documents/audit";
import { keyOf, type OrderKey } from "../fields";
import { judgeEach } from "../judge-each";
import { openFulfilment } from "../open-fulfilment";
import { inOrderTurns } from "../order-turns";
import { noSuchOrder, readOrdersByKey, reject } from "../stored-orders";
import type { RequestReply } from "./items";
import { carriedOut, checkAgainstOrder, findRepeated, referenceOf, type Notice, type Wish } from "./rules";

type RequestVerdict = RequestReply["verdicts"][number];

/** How the items of one route become requests. */
interface RequestKind<Item> {
  readonly action: OrderAction;
  /** Empty for a hand-over. */
  orderIdOf(item: Item): string;
  wishOf(item: Item, order: () => Order): Wish;
}

interface Facts {
  readonly now: Date;
  readonly channels: ReadonlyMap<string, Channel>;
  /** By account: why its marketplace cannot be asked for this. */
  readonly obstacles: ReadonlyMap<string, Refusal>;
  /** Read only for shipping. */
  readonly fetchedAddresses: ReadonlySet<string>;
  // These two follow the batch, so that each item is judged after those before it.
  readonly orders: Map<string, Order>;
  readonly standing: Map<string, StandingRequest[]>;
}

export async function storeRequests<Item extends { account: string }>(
  context: Context,
  tenantId: string,
  items: ParsedItems<Item>,
  kind: RequestKind<Item>,
): Promise<RequestReply> {
  const channels = await readChannels(context.database, tenantId);
  const named = new Set(validItems(items).map(({ account }) => account));
  const namedChannels = [...channels.values()].filter(({ id }) => named.has(id));
  const obstacles = await findObstacles(context, tenantId, namedChannels, kind.action);
  return inOrderTurns(context.database, tenantId, items, async (sql, batch) => {
    const keys = validItems(batch).map((item) => ({ account: item.account, orderId: kind.orderIdOf(item) }));
    const facts = { ...(await readFacts(sql, tenantId, keys, kind.action)), channels, obstacles };
    const requests = new Map<RequestVerdict, StandingRequest>();
    const { verdicts } = judgeEach(batch, (item) => {
      const { request, notice } = judge(item, kind, facts);
      const verdict: RequestVerdict = { status: "done", ...notice, state: request?.state };
      if (request) requests.set(verdict, request);
      return verdict;
    });

    const added = [...new Set(requests.values())].filter(({ id }) => id === undefined);
    const ids = await addRequests(sql, tenantId, added);
    for (const [verdict, request] of requests) verdict.requestId = request.id ?? ids[added.indexOf(request)];
    await carryOutOwn(sql, tenantId, added, facts.orders);
    return { verdicts };
  });
}

async function findObstacles(
  context: Context,
  tenantId: string,
  channels: readonly Channel[],
  action: OrderAction,
): Promise<Map<string, Refusal>> {
  const obstacles = new Map<string, Refusal>();
  for (const { id: account, isAccount } of channels) {
    const fulfilment = isAccount ? await openFulfilment(context, { tenantId, account }) : undefined;
    if (fulfilment instanceof Refusal) obstacles.set(account, fulfilment);
    else if (fulfilment ? !fulfilment.actions[action] : action !== "ship" && action !== "cancel")
      obstacles.set(
        account,
        reject("no-such-call", `${account} has no such step, or takes it only in its portal.`),
      );
  }
  return obstacles;
}

async function readFacts(
  sql: Sql,
  tenantId: string,
  keys: readonly OrderKey[],
  action: OrderAction,
): Promise<Omit<Facts, "channels" | "obstacles">> {
  const fetched = action === "ship" ? await readFetchedAddresses(sql, tenantId, keys) : [];
  return {
    now: await databaseNow(sql),
    fetchedAddresses: new Set(fetched.map(keyOf)),
    orders: await readOrdersByKey(sql, tenantId, keys),
    standing: Map.groupBy(await readStandingRequests(sql, tenantId, keys), keyOf),
  };
}

function judge<Item extends { account: string }>(
  item: Item,
  kind: RequestKind<Item>,
  facts: Facts,
): { request?: StandingRequest; notice?: Notice } {
  const key = { account: item.account, orderId: kind.orderIdOf(item) };
  const channel = facts.channels.get(key.account);
  if (!channel) throw reject("not-found", `There is no account or channel ${key.account}.`);
  const order = facts.orders.get(keyOf(key));
  const standing = facts.standing.get(keyOf(key)) ?? [];
  const wish = kind.wishOf(item, () => {
    if (!order) throw noSuchOrder(key);
    return order;
  });

  const repeated = findRepeated(wish, order, standing, facts.now);
  if (repeated) return { request: repeated, notice: repeatNotice(wish) };
  const nothingToDo = order && checkAgainstOrder(wish, order, standing);
  if (nothingToDo) return { notice: nothingToDo };
  const obstacle = facts.obstacles.get(key.account);
  if (obstacle) throw obstacle;
  // A sale from elsewhere writes to no marketplace, and its stock must stay true.
  if (channel.isAccount && channel.isStopped)
    throw reject(
      "stopped",
      `${key.account} is under a stop, so nothing was stored. Ask again once it is resumed.`,
    );
  if (wish.action === "ship" && order?.handling?.hidesAddress && !facts.fetchedAddresses.has(keyOf(key)))
    throw reject(
      "address-not-fetched",
      "The marketplace hides the address once it is shipped. Fetch and keep it first.",
    );

  const request: NewRequest = {
    ...wish,
    reference: referenceOf(wish),
    state: channel.isAccount ? "pending" : "done",
  };
  facts.standing.set(keyOf(key), [...standing, request]);
  if (order && !channel.isAccount) facts.orders.set(keyOf(key), carriedOut(wish, order));
  return { request, notice: trackingNotice(wish, order) };
}

function repeatNotice({ action, identity }: Wish): Notice {
  const advice =
    action === "ship" && identity ? " For a further part, give another `trackingNumber` or `parcel`." : "";
  return { code: "repeated", detail: `It was asked for before, so nothing changed.${advice}` };
}

function trackingNotice({ action, terms }: Wish, order: Order | undefined): Notice | undefined {
  if (action !== "ship" || order?.handling?.deliveredBy !== "marketplace") return undefined;
  if ((terms.carrier ?? terms.trackingNumber) === undefined) return undefined;
  return {
    code: "tracking-ignored",
    detail: "The marketplace delivers it, so carrier and tracking are not used.",
  };
}

/** After the requests are stored, since a cancellation's reason decides whether its units go back on sale. */
async function carryOutOwn(
  sql: Sql,
  tenantId: string,
  added: readonly NewRequest[],
  orders: ReadonlyMap<string, Order>,
): Promise<void> {
  const own = added.filter(({ state }) => state === "done");
  for (const [account, requests] of Map.groupBy(own, (request) => request.account))
    await applyOwnOrders(
      sql,
      { tenantId, account },
      requests.flatMap((request) => orders.get(keyOf(request)) ?? []),
    );
}
