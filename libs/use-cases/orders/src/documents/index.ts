// Labels, papers and addresses are fetched from the marketplace when they are asked for, and never stored (G12).

import { readChannels, readOrderRequest, type AccountKey } from "@shelfsync/catalog";
import { actorOf, type Caller, type Context } from "@shelfsync/context";
import type { Order } from "@shelfsync/domain";
import type { Address, Fulfilment, Labels } from "@shelfsync/ports";
import { found, inOneLine, Refusal } from "@shelfsync/runtime";
import { uniqBy } from "es-toolkit";
import { z } from "zod";

import { keyOf, orderKey, type OrderKey } from "../fields";
import { openFulfilment } from "../open-fulfilment";
import { noSuchOrder, readOrdersByKey, reject } from "../stored-orders";
import { auditReads } from "./audit";
import { joinPages } from "./pdf";

export { addressReadList } from "./audit";

const MOST_LABELS = 200;

export const labelsRequest = z.strictObject({ items: z.array(orderKey).min(1).max(MOST_LABELS) });

export const address = z.object({
  name: z.string().optional(),
  phone: z.string().optional(),
  lines: z.array(z.string()),
  comment: z.string().optional(),
});

type Call = Context & { readonly caller: Caller };

/** All or none, as a stack that is one short would put labels on the wrong parcels. */
export async function printLabels(call: Call, tenantId: string, items: readonly OrderKey[]): Promise<Buffer> {
  const keys = uniqBy(items, keyOf);
  const orders = await requireOrders(call, tenantId, keys);
  const fetched = await Promise.all(
    [...Map.groupBy(orders, ({ account }) => account)].map(async ([account, ofAccount]) => ({
      account,
      ...(await fetchLabels(call, { tenantId, account }, ofAccount)),
    })),
  );
  const errors = fetched.flatMap(({ account, missing }) =>
    missing.map(({ orderId, message }) => ({ at: keyOf({ account, orderId }), detail: message })),
  );
  if (errors.length > 0)
    throw new Refusal(
      "conflict",
      "labels-missing",
      `No label for ${errors.length} of them. ${inOneLine(errors)}`,
      errors,
    );
  const pdf = await joinPages(fetched.flatMap(({ files }) => files));
  await auditReads(call.database, tenantId, keys, "label", actorOf(call.caller));
  return pdf;
}

async function fetchLabels(context: Context, key: AccountKey, orders: readonly Order[]): Promise<Labels> {
  const fulfilment = await fulfilmentOf(context, key);
  if (fulfilment?.labels) return fulfilment.labels(orders);
  const why = { code: "no-such-call", message: "It gives no labels, so use your carrier's" };
  return { files: [], missing: orders.map(({ orderId }) => ({ orderId, ...why })) };
}

export async function printPapers(context: Context, tenantId: string, requestId: string): Promise<Buffer> {
  const { account, action, state, handOverIds, terms } = await readOrderRequest(
    context.database,
    tenantId,
    requestId,
  );
  const none = (detail: string): Refusal => new Refusal("conflict", "no-papers", detail);
  if (action !== "hand-over") throw none("Only a hand-over has papers.");
  if (state !== "done") throw none(`The hand-over is ${state}.`);
  if (handOverIds.length === 0) throw none("There was nothing to hand over.");
  const fulfilment = await fulfilmentOf(context, { tenantId, account });
  if (!fulfilment?.papers) throw none("The marketplace gives no papers.");
  return joinPages(await fulfilment.papers(handOverIds, terms));
}

export async function fetchAddress(call: Call, tenantId: string, key: OrderKey): Promise<Address> {
  const [order] = await requireOrders(call, tenantId, [key]);
  const fulfilment = await fulfilmentOf(call, { tenantId, account: key.account });
  if (!fulfilment) throw reject("no-such-call", "Shelfsync knows no address of a sale from elsewhere.");
  const fetched = await fulfilment.address(found(order, `order ${key.orderId}`));
  await auditReads(call.database, tenantId, [key], "address", actorOf(call.caller));
  return fetched;
}

async function requireOrders(
  { database }: Context,
  tenantId: string,
  keys: readonly OrderKey[],
): Promise<(Order & OrderKey)[]> {
  const orders = await readOrdersByKey(database, tenantId, keys);
  return keys.map((key) => {
    const order = orders.get(keyOf(key));
    if (!order) throw noSuchOrder(key);
    return { ...order, account: key.account };
  });
}

/** Undefined for a channel of the seller's own. */
async function fulfilmentOf(context: Context, key: AccountKey): Promise<Fulfilment | undefined> {
  if (!(await readChannels(context.database, key.tenantId)).get(key.account)?.isAccount) return undefined;
  const fulfilment = await openFulfilment(context, key);
  if (fulfilment instanceof Refusal) throw fulfilment;
  return fulfilment;
}
