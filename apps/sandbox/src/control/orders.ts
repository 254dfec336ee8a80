import type { FastifyInstance } from "fastify";
import { z } from "zod";

import { timeMs } from "../core/call";
import { ControlError, describeError } from "../core/control-error";
import { OrderActions } from "../core/order-actions";
import type { Part } from "../core/order-book";
import { iso } from "../core/time";
import type { Seller, World } from "../core/world";

const MAX_UNITS_PER_LINE = 1_000_000;

const id = z.union([z.string(), z.int().transform(String)]);
const units = { sku: z.string(), quantity: z.int().positive().max(MAX_UNITS_PER_LINE) };
const lines = z.array(z.strictObject(units)).min(1);

const purchase = {
  account: z.string(),
  location: id.optional(),
  placedAt: timeMs.optional(),
  force: z.boolean().default(false),
  marked: z.boolean().optional(),
};
const basket = z.strictObject({ ...purchase, lines });
const singleLine = z
  .strictObject({ ...purchase, ...units })
  .transform(({ sku, quantity, ...rest }) => ({ ...rest, lines: [{ sku, quantity }] }));

const subject = { account: z.string(), order: id, part: id.optional(), at: timeMs.optional() };
const orderAction = z.discriminatedUnion("action", [
  z.strictObject({ ...subject, action: z.enum(["pack", "ship", "deliver", "request-cancellation"]) }),
  z.strictObject({
    ...subject,
    action: z.literal("cancel"),
    by: z.enum(["buyer", "seller"]).default("buyer"),
    reason: z.literal("out-of-stock").optional(),
    lines: lines.optional(),
  }),
  z.strictObject({ ...subject, action: z.literal("split"), lines }),
  z.strictObject({ ...subject, action: z.literal("return"), lines: lines.optional() }),
]);
const orderQuery = z.strictObject({
  account: z.string().optional(),
  sku: z.string().optional(),
  unpacked: z.stringbool().optional(),
});

const STATE_AFTER = { pack: "packed", ship: "shipped", deliver: "delivered" } as const;

function describe({ account }: Seller, orderId: string): object {
  const parts = account.orders.partsOf(orderId);
  return {
    id: orderId,
    marketplace: account.row.marketplace,
    account: account.row.name,
    location: String(parts[0]?.locationId),
    placedAt: iso(parts[0]?.placedMs ?? 0),
    parts: parts.map((part) => ({
      id: part.id,
      state: part.state,
      parentId: part.parentId,
      lines: part.lines.map(({ sku, quantity, returned }) => ({ sku, quantity, returned })),
    })),
  };
}

function place(world: World, body: unknown): object {
  const input = (body instanceof Object && "lines" in body ? basket : singleLine).parse(body);
  const seller = world.seller(input.account);
  const actions = new OrderActions(seller.account, seller.shop.orderRules(), input.placedAt ?? world.now());
  const locationId = seller.account.location(input.location).id;
  return describe(seller, actions.place(input.lines, locationId, input.force, input.marked));
}

function act(world: World, body: unknown): object {
  const input = orderAction.parse(body);
  const seller = world.seller(input.account);
  const all = seller.account.orders.partsOf(input.order);
  const parts = all.filter((part) => (input.part ?? part.id) === part.id);
  if (parts.length === 0) throw new ControlError(404, `${input.account} has no such order or part`);
  const actions = new OrderActions(seller.account, seller.shop.orderRules(), input.at ?? world.now());
  if (input.action === "cancel") actions.cancel(parts, input.by, input.lines, input.reason);
  else if (input.action === "request-cancellation") actions.setCancellationRequested(parts, true);
  else if (input.action === "split") actions.split(parts, input.lines);
  else if (input.action === "return") actions.takeBack(parts, input.lines);
  else actions.advance(parts, STATE_AFTER[input.action]);
  return describe(seller, input.order);
}

function oneOrMany(body: unknown, handle: (item: unknown) => object): object {
  if (!Array.isArray(body)) return handle(body);
  return body.map((item) => {
    try {
      return handle(item);
    } catch (error) {
      return describeError(error);
    }
  });
}

export function controlOrders(app: FastifyInstance, world: World): void {
  app.post("/orders", (request) => oneOrMany(request.body, (item) => place(world, item)));

  app.post("/orders/actions", (request) => oneOrMany(request.body, (item) => act(world, item)));

  app.get("/orders", (request) => {
    const { account, sku, unpacked } = orderQuery.parse(request.query);
    return world.sellers(account).flatMap((seller) => {
      const { byOrder, bySku, unpacked: waiting } = seller.account.orders;
      const idsOf = (parts: Iterable<Part>): Set<string> => new Set([...parts].map((part) => part.orderId));
      const all = unpacked ? idsOf(waiting.range({})) : new Set(byOrder.keys());
      const ids = sku === undefined ? all : idsOf(bySku.get(sku) ?? []).intersection(all);
      return [...ids].map((orderId) => describe(seller, orderId));
    });
  });
}
