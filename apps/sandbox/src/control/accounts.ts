import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";

import type { AccountRow } from "../core/account";
import { ControlError } from "../core/control-error";
import type { Seller, World } from "../core/world";

const settings = {
  speed: z.number().positive().optional(),
  applyDelayMs: z.int().nonnegative().optional(),
  behaviour: z.record(z.string(), z.unknown()).default({}),
};

const newAccount = z.strictObject({
  ...settings,
  marketplace: z.string(),
  name: z.string().min(1).max(100),
  locations: z
    .array(z.string().min(1))
    .min(1)
    .refine((names) => new Set(names).size === names.length, "names must differ")
    .default(["main"]),
});
const accountEdit = z.strictObject(settings);

const describe = (row: AccountRow): object => ({
  ...row,
  credentials: row.credentials.values,
  locations: row.locations.map(({ id, name }) => ({ id: String(id), name })),
});

export function controlAccounts(app: FastifyInstance, world: World): void {
  const named = (request: FastifyRequest): Seller => world.seller((request.params as { name: string }).name);
  const update = ({ account: { row } }: Seller, changes: Partial<AccountRow>): object => {
    world.save(Object.assign(row, changes));
    return describe(row);
  };

  app.post("/accounts", (request) => {
    const { marketplace, name, speed = 1, applyDelayMs = 0, ...input } = newAccount.parse(request.body);
    const simulator = world.simulator(marketplace);
    const behaviour = simulator.switches.parse(input.behaviour);
    const sellerId = (simulator.newSellerId ?? String)(world.nextKey());
    const row = {
      marketplace,
      name,
      sellerId,
      speed,
      applyDelayMs,
      behaviour,
      locations: input.locations.map((location) => {
        const key = world.nextKey();
        return { id: simulator.newLocationId?.(key) ?? key, name: location };
      }),
      credentials: simulator.issueCredentials(sellerId, behaviour, world.now()),
      revoked: false,
    };
    world.add(row);
    return describe(row);
  });

  app.get("/accounts", () => world.sellers().map(({ account }) => describe(account.row)));

  app.get("/accounts/:name", (request) => describe(named(request).account.row));

  app.patch("/accounts/:name", (request) => {
    const seller = named(request);
    const edit = accountEdit.parse(request.body);
    const behaviour = seller.simulator.switches.parse({ ...seller.account.behaviour, ...edit.behaviour });
    return update(seller, { ...edit, behaviour });
  });

  app.post("/accounts/:name/revoke", (request) => update(named(request), { revoked: true }));

  app.post("/accounts/:name/actions/:action", (request) => {
    const { action } = request.params as { action: string };
    const act = new Map(Object.entries(named(request).shop.actions ?? {})).get(action);
    if (!act) throw new ControlError(404, `this marketplace has no action ${action}`);
    return act(request.body);
  });

  app.post("/accounts/:name/rotate", (request) => {
    const seller = named(request);
    const { sellerId, behaviour } = seller.account.row;
    const credentials = seller.simulator.issueCredentials(sellerId, behaviour, world.now());
    return update(seller, { credentials, revoked: false });
  });
}
