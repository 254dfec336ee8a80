// Plays the planned orders out, and keeps the journal of what was asked and answered.
import { randomUUID } from "node:crypto";

import type { Ask, OwnSale, Wish } from "../checker/evidence.ts";
import { distinct, mayBeLost } from "../checker/wishes.ts";
import type { FulfilmentAction, Move, Story } from "../plan/story.ts";
import { request } from "../rig/http.ts";
import { sleep } from "../rig/waiting.ts";
import type { Round } from "./round.ts";
import { recount } from "./stocktakes.ts";
import { layAmbush } from "./write-faults.ts";

/** A frozen replica is given up on, and may store the request when it wakes. */
const API_TIMEOUT_MS = 2000;
const ADDRESS_TIMEOUT_MS = 5000;
const RETRY_MS = 500;

/** Its queue is apart from the seller's, as they share no product and a backlog of counts would starve it. */
export const packerOf = (tenant: string): string => `${tenant} packer`;

/** The wish with what else its request needs. */
type Errand = Wish & Pick<Ask, "tenant" | "sku">;

export async function fulfil(
  round: Round,
  tenant: string,
  action: FulfilmentAction,
  faultsOver: AbortSignal,
): Promise<void> {
  /** Says whether it was done before the faults were over. It keeps the packer's queue only while it tries. */
  async function keepTrying(attempt: () => Promise<boolean>): Promise<boolean> {
    for (; !faultsOver.aborted; await sleep(RETRY_MS))
      if (await round.queue.run(packerOf(tenant), async () => !faultsOver.aborted && attempt())) return true;
    return false;
  }
  const once = (work: () => Promise<unknown>): Promise<boolean> => keepTrying(() => work().then(() => true));
  const insist = (errand: Errand): Promise<boolean> =>
    keepTrying(async () => !["stopped", "not-found"].includes((await ask(round, errand)).code ?? ""));

  async function play(move: Move, order: Pick<Errand, "account" | "orderId" | "sku">): Promise<unknown> {
    const { account, orderId } = order;
    // In a list, so that coming too late is an item's error and not the call's.
    const act = (what: string): Promise<{ id?: string }[]> =>
      round.rig.sandbox("POST", "orders/actions", [{ account, order: orderId, action: what }]);
    switch (move.by) {
      case "nobody":
        return sleep(move.lastsMs);
      case "buyer":
        return faultsOver.aborted || act(move.action);
      case "seller":
        return insist({ tenant, ...order, ...move.wish });
      case "portal":
        return once(async () => {
          const atMs = Date.now();
          const [shipped] = await act("ship");
          if (shipped?.id !== undefined) round.journal.portalShipments.push({ account, orderId, atMs });
        });
    }
  }

  async function tell({ account, sku, units, moves, fault }: Story): Promise<void> {
    const name = account?.name ?? `${tenant}-shop`;
    const orderId = account ? await buy(round, name, sku, units) : randomUUID();
    if (orderId === undefined) return;
    const order = { account: name, orderId, sku };
    const isStored = account
      ? await keepTrying(() => hasArrived(round, tenant, order))
      : await once(async () => {
          const sale = { tenant, ...order, units, placedMs: Date.now() };
          await enter(round, sale);
          round.journal.ownSales.push(sale);
        });
    if (!isStored) return;
    const first = moves.find((move) => move.by === "seller")?.wish;
    if (account && fault && first) await layAmbush(round, account, first, fault);
    const fetching = account && first?.action === "ship" ? fetchAddress(round, tenant, order) : undefined;
    for (const move of moves) await play(move, order);
    await fetching;
  }

  if (action.kind === "story") return tell(action);
  if (action.kind === "recount") return void (await once(() => recount(round, tenant, action.sku)));
  const { account, fault } = action;
  if (fault) await layAmbush(round, account, { action: "hand-over" }, fault);
  await insist({ tenant, account: account.name, orderId: "", action: "hand-over" });
}

type OrderKey = Pick<Wish, "account" | "orderId">;

async function buy(
  { rig }: Round,
  account: string,
  sku: string,
  quantity: number,
): Promise<string | undefined> {
  return (await rig.sandbox<{ id?: string }[]>("POST", "orders", [{ account, sku, quantity }]))[0]?.id;
}

async function hasArrived({ rig }: Round, tenant: string, { account, orderId }: OrderKey): Promise<boolean> {
  return !(await rig.database.isEmpty(
    "SELECT FROM catalog.orders WHERE (tenant_id, account, order_id) = ($1, $2, $3)",
    [tenant, account, orderId],
  ));
}

function enter({ rig }: Round, { tenant, account, orderId, sku, units }: OwnSale): Promise<unknown> {
  const items = [{ channel: account, orderId, lines: [{ sku, quantity: units }] }];
  return rig.api("POST", `/tenants/${tenant}/orders`, { items }, API_TIMEOUT_MS);
}

function itemOf({ action, account, orderId, sku, part, reason }: Errand): object {
  switch (action) {
    case "ship":
      return {
        ...{ account, orderId, carrier: "DHL", trackingNumber: part?.parcel ?? "WHOLE" },
        lines: part && [{ sku, quantity: part.units }],
      };
    case "cancel":
      return { account, orderId, reason };
    case "answer-cancellation":
      return { account, orderId, accept: true };
    case "hand-over":
      return { account };
  }
}

async function ask({ rig, journal }: Round, errand: Errand): Promise<Ask> {
  const begunMs = Date.now();
  const { verdicts } = await rig.api<{ verdicts: [Pick<Ask, "status" | "code" | "requestId">] }>(
    "POST",
    `/tenants/${errand.tenant}/orders/${errand.action}`,
    { items: [itemOf(errand)] },
    API_TIMEOUT_MS,
  );
  const [{ status, code, requestId }] = verdicts;
  const asked = { ...errand, status, code, requestId, begunMs, doneMs: Date.now() };
  journal.asks.push(asked);
  return asked;
}

/** It tries once. The marketplace may refuse or be down, and the run only needs some addresses to have passed through. */
async function fetchAddress({ rig, journal }: Round, tenant: string, order: OrderKey): Promise<void> {
  const path = `/tenants/${tenant}/orders/${order.account}/${order.orderId}/address`;
  const url = `${rig.replicasOf("api")[0]?.httpUrl}/v1${path}`;
  const reply = await request("GET", url, {
    key: rig.stack.status.apiKey,
    timeoutMs: ADDRESS_TIMEOUT_MS,
  }).catch(() => undefined);
  if (reply?.status === 200) journal.addresses.push(reply.text);
}

const isOwn = ({ journal }: Round, { account }: Wish): boolean =>
  journal.ownSales.some((sale) => sale.account === account);

/** After a restore, and before its counts. Most of it is a repeat of what the backup has. */
export async function repeatOwnSales(round: Round): Promise<void> {
  for (const sale of round.journal.ownSales) await enter(round, sale);
  for (const earlier of round.journal.asks.filter((each) => isOwn(round, each))) await ask(round, earlier);
}

/** Once the restore's stop is lifted. The manual leaves Ozon's parts to a person, who looks in the portal first. */
export async function repeatLostRequests(round: Round): Promise<void> {
  const isOnOzon = ({ account }: Wish): boolean =>
    round.accounts.some(({ name, marketplace }) => name === account && marketplace === "ozon");
  const lost = round.journal.asks.filter(
    (each) => each.requestId !== undefined && mayBeLost(round.journal, each) && !isOwn(round, each),
  );
  for (const earlier of distinct(lost)) if (!(earlier.part && isOnOzon(earlier))) await ask(round, earlier);
}
