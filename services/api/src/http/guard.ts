// Who may call what. It runs before the body is read, so a refusal is quick.

import { identify } from "@shelfsync/access";
import { readTenantCurrency } from "@shelfsync/catalog";
import { NOBODY, requireOneOf, requirePermissions, type Caller, type Context } from "@shelfsync/context";
import { callerFor } from "@shelfsync/people";
import { found, Refusal } from "@shelfsync/runtime";
import type { FastifyRequest } from "fastify";

import { demandsOf } from "./needs";
import type { Route } from "./route";
import { sessionOf } from "./session";

/**
 * A session's cookie counts only beside the header that says whom the person acts for. Another site can make
 * a browser send the cookie, but not the header.
 */
export async function authenticate(context: Context, request: FastifyRequest): Promise<Caller> {
  const { database, settings } = context;
  const actingFor = request.headers["shelfsync-acting-for"];
  if (typeof actingFor === "string") {
    const session = await sessionOf(context, request);
    return (session && callerFor(session, actingFor)) ?? NOBODY;
  }
  const [, key] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "") ?? [];
  return (key === undefined ? undefined : await identify(database, key, settings.operatorKey)) ?? NOBODY;
}

export async function authorize(
  context: Context,
  { name, definition: { needs } }: Route,
  caller: Caller,
  { tenant }: { tenant?: string },
): Promise<void> {
  if (needs === "public") return;
  if (caller === NOBODY)
    throw new Refusal("unauthorized", "unauthorized", "Give a valid key as `Authorization: Bearer KEY`.");
  if (tenant !== undefined) await checkTenant(context, caller, tenant);
  const { scope, all = [], oneOf } = demandsOf(needs);
  const pass = caller.isPerson ? "role" : "key";
  if (scope === "operator" && caller.scope !== "operator")
    throw new Refusal("forbidden", "forbidden", `This needs an operator's ${pass}.`);
  if (caller.scope === "read-only" && !name.startsWith("GET "))
    throw new Refusal("forbidden", "forbidden", `This ${pass} may only read.`);
  if (caller.scope === "read-only" && scope === "writer")
    throw new Refusal("forbidden", "forbidden", `A read-only ${pass} is given no buyer's data.`);
  requirePermissions(caller, all);
  if (oneOf) requireOneOf(caller, oneOf);
}

/** Another's tenant looks the same as none. */
export async function checkTenant({ database }: Context, caller: Caller, tenant: string): Promise<void> {
  const isVisible = (caller.tenantId ?? tenant) === tenant;
  found(isVisible ? await readTenantCurrency(database, tenant) : undefined, `tenant ${tenant}`);
}

/** The one tenant that a route over all tenants must keep to, or null for all. */
export function tenantFilter(caller: Caller, asked: string | undefined): string | null {
  if (asked !== undefined && asked !== (caller.tenantId ?? asked))
    throw new Refusal("missing", "not-found", `There is no tenant ${asked}.`);
  return caller.tenantId ?? asked ?? null;
}
