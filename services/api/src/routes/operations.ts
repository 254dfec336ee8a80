import {
  control,
  controlScope,
  holidayInForce,
  readHolidaysInForce,
  slug,
  type ControlScope,
} from "@shelfsync/catalog";
import type { Caller } from "@shelfsync/context";
import { retryFailingWrites } from "@shelfsync/ledger";
import * as operations from "@shelfsync/operations";
import { z } from "zod";

import { tenantFilter } from "../http/guard";
import { byContent } from "../http/needs";
import { route } from "../http/route";

const GROUPS_SHOWN = 500;

const controls = z.array(control);
const { action } = control.shape;
const text = z.string().max(200);

const leftOnSale = z.object({
  tenant: z.string(),
  account: z.string(),
  reason: z.string().describe("not-live, not-linked, not-mapped, not-connected, detached or stopped"),
  count: z.int(),
  examples: z.array(z.string()),
});

/** A tenant's key always means its own tenant. */
const ownScope = <Scope extends ControlScope>(caller: Caller, scope: Scope): Scope => ({
  ...scope,
  tenant: tenantFilter(caller, scope.tenant) ?? undefined,
});

const kindsOf = ({ permissions }: Caller): string[] =>
  Object.entries({ stock: "stock", price: "prices", content: "content" } as const).flatMap(
    ([kind, needed]) => (permissions.includes(needed) ? kind : []),
  );

export const operationRoutes = [
  route("GET /controls", {
    summary: "List the kill switches and other controls that are in force",
    needs: "any-key",
    reply: z.object({
      inForce: controls,
      holidays: z.array(holidayInForce).describe("These sellers are off sale too, whatever is lifted"),
    }),
    handle: async ({ database, caller }) => ({
      inForce: await operations.controlsInForce(database, caller),
      holidays: await readHolidaysInForce(database, caller.tenantId),
    }),
  }),
  route("POST /controls", {
    summary: "Stop all writes, send zeros only, or take everything off sale",
    needs: byContent("prices", "settings", "approve"),
    body: controlScope.extend({ action, reason: z.string().max(500).optional() }),
    reply: z.object({
      inForce: controls,
      leftOnSale: z
        .array(leftOnSale)
        .describe("After `off-sale`, what it cannot set to zero. The inbox lists each"),
    }),
    handle: ({ database, caller, body }) => operations.applyControl(database, caller, ownScope(caller, body)),
  }),
  route("POST /controls/lift", {
    summary:
      "Lift the controls that have exactly this scope. A tenant's key lifts only what the tenant's keys set",
    needs: "settings",
    body: controlScope.extend({ action: action.optional() }),
    reply: z.object({ lifted: controls, inForce: controls }),
    handle: ({ database, caller, body }) =>
      operations.liftControlsAs(database, caller, ownScope(caller, body)),
  }),
  route("GET /fleet", {
    summary: "Show the health of every seller's accounts",
    needs: "any-key",
    query: z.strictObject({ tenant: slug.optional() }),
    reply: z.object({ items: z.array(operations.fleetTenant) }),
    handle: async ({ database, caller, query }) => ({
      items: await operations.readFleet(database, tenantFilter(caller, query.tenant)),
    }),
  }),
  route("GET /inbox", {
    summary: `List what needs a person, grouped by cause: the ${GROUPS_SHOWN} groups with the most money at risk`,
    needs: "any-key",
    query: z.strictObject({ tenant: slug.optional(), cause: text.optional() }),
    reply: z.object({
      items: z.array(operations.inboxGroup),
      causes: z.record(z.string(), z.int()).describe("How many items each cause has in all"),
    }),
    handle: ({ caller, query: { tenant, cause }, ...context }) =>
      operations.readInbox(context, tenantFilter(caller, tenant), { limit: GROUPS_SHOWN, cause }),
  }),
  route("GET /tenants/:tenant/inbox", {
    summary: "List the items of one such group, most money at risk first",
    needs: "any-key",
    query: operations.inboxItems.query,
    reply: operations.inboxItems.reply,
    handle: ({ database, params, query }) => operations.inboxItems.read(database, params.tenant, query),
  }),
  route("POST /tenants/:tenant/retry", {
    summary:
      "Try failing writes again now, once their cause is cured. It covers the kinds that the key may change",
    needs: byContent("stock", "prices", "content"),
    body: z.strictObject({ account: slug, code: text }).partial(),
    reply: z.object({ targets: z.int() }),
    handle: async ({ database, caller, params, body }) => ({
      targets: await retryFailingWrites(database, params.tenant, { ...body, kinds: kindsOf(caller) }),
    }),
  }),
];
