export { applyRoles, shutOutSellers } from "./confine";
export { readMissingGrants, readServiceRoles } from "./grants";
export { REPLICATING_USERS, SERVICE_ACCESS } from "./service-access";
export { addSqlRole, listSqlRoles, removeSqlRole, removeTenantSqlRoles } from "./sql-roles";
