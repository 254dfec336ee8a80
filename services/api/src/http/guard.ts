// Who may call what. It runs before the body is read, so a refusal is quick.

import { identify } from "@shelfsync/access";
import { readTenantCurrency } from "@shelfsync/catalog";
import { NOBODY, requireOneOf, requirePermissions, type Caller, type Context } from "@shelfsync/context";
import { found, Refusal } from "@shelfsync/runtime";
import type { FastifyRequest } from "fastify";

import { demandsOf } from "./needs";
import type { Route } from "./route";

export async function authenticate(
  { database, settings }: Context,
  request: FastifyRequest,
): Promise<Caller> {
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
  if (scope === "operator" && caller.scope !== "operator")
    throw new Refusal("forbidden", "forbidden", "This needs an operator's key.");
  if (caller.scope === "read-only" && !name.startsWith("GET "))
    throw new Refusal("forbidden", "forbidden", "This key may only read.");
  if (caller.scope === "read-only" && scope === "writer")
    throw new Refusal("forbidden", "forbidden", "A read-only key is given no buyer's data.");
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
