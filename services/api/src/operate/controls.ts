import {
  CONTROL_ACTIONS,
  liftControls,
  readControls,
  setControl,
  slug,
  type Control,
  type Sql,
} from "@shelfsync/catalog";
import type { Caller } from "@shelfsync/context";
import { readLeftOnSale } from "@shelfsync/ledger";
import { z } from "zod";

import { tenantFilter } from "../http/guard";
import { route } from "../http/route";

const action = z.enum(CONTROL_ACTIONS);
const name = z.string().nullable();
const controls = z.array(
  z.object({
    action,
    marketplace: name,
    tenant: name,
    account: name,
    reason: name,
    setBy: z.string(),
    setAt: z.date(),
  }),
);

const leftOnSale = z.object({
  tenant: z.string(),
  account: z.string(),
  reason: z.string().describe("not-live, not-linked, not-mapped, not-connected, detached or stopped"),
  count: z.int(),
  examples: z.array(z.string()),
});

/** What is left out matches everything. A tenant's key always means its own tenant. */
const scope = z.strictObject({ marketplace: slug, tenant: slug, account: slug }).partial();

async function inForceFor(sql: Sql, { tenantId }: Caller): Promise<Control[]> {
  const all = await readControls(sql);
  if (tenantId === null) return all;
  // The reason for a wider control may speak of other sellers.
  return all.flatMap((control) =>
    control.tenant === null ? { ...control, reason: null } : control.tenant === tenantId ? control : [],
  );
}

export const controlRoutes = [
  route("GET /controls", {
    summary: "List the kill switches and other controls that are in force",
    reply: z.object({ inForce: controls }),
    handle: async ({ database, caller }) => ({ inForce: await inForceFor(database, caller) }),
  }),
  route("POST /controls", {
    summary: "Stop all writes, send zeros only, or take everything off sale",
    body: scope.extend({ action, reason: z.string().max(500).optional() }),
    reply: z.object({
      inForce: controls,
      leftOnSale: z
        .array(leftOnSale)
        .describe("After `off-sale`, what it cannot set to zero. The inbox lists each"),
    }),
    async handle({ database, caller, body }) {
      const covered = { ...body, tenant: tenantFilter(caller, body.tenant) ?? undefined };
      await setControl(database, body.action, covered, body.reason);
      return {
        inForce: await inForceFor(database, caller),
        leftOnSale: body.action === "off-sale" ? await readLeftOnSale(database, covered) : [],
      };
    },
  }),
  route("POST /controls/lift", {
    summary:
      "Lift the controls that have exactly this scope. A tenant's key lifts only what the tenant's keys set",
    body: scope.extend({ action: action.optional() }),
    reply: z.object({ lifted: controls, inForce: controls }),
    async handle({ database, caller, body }) {
      const tenant = tenantFilter(caller, body.tenant) ?? undefined;
      const lifted = await liftControls(
        database,
        { ...body, tenant },
        body.action,
        caller.tenantId === null ? "" : `key:${caller.tenantId}/`,
      );
      return { lifted, inForce: await inForceFor(database, caller) };
    },
  }),
];
