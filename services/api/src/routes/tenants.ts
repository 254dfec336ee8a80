import {
  changeTenant,
  createTenant,
  listTenants,
  newTenant,
  pageOf,
  pageQuery,
  readTenant,
  tenant,
  tenantChange,
} from "@shelfsync/catalog";

import { operator } from "../http/needs";
import { route } from "../http/route";

export const tenantRoutes = [
  route("GET /tenants", {
    summary: "List sellers",
    needs: "any-key",
    query: pageQuery,
    reply: pageOf(tenant),
    handle: ({ database, caller, query }) => listTenants(database, caller.tenantId, query),
  }),
  route("POST /tenants", {
    summary: "Add a seller, with the warehouse `main`",
    needs: operator(),
    body: newTenant,
    reply: tenant,
    handle: ({ database, body }) => createTenant(database, body),
  }),
  route("GET /tenants/:tenant", {
    summary: "Show a seller",
    needs: "any-key",
    reply: tenant,
    handle: ({ database, params }) => readTenant(database, params.tenant),
  }),
  route("PATCH /tenants/:tenant", {
    summary: "Change a seller's settings",
    needs: "settings",
    body: tenantChange,
    reply: tenant,
    handle: ({ database, params, body }) => changeTenant(database, params.tenant, body),
  }),
];
