export { applyRoles, shutOutSellers } from "./confine";
export { readMissingGrants, readServiceRoles, serviceRoleName } from "./grants";
export { REPLICATING_USERS, SERVICE_ACCESS, type DatabaseUser } from "./service-access";
export { addSqlRole, listSqlRoles, removeSqlRole, removeTenantSqlRoles } from "./sql-roles";
