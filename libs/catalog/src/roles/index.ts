export { applyRoles, shutOutSellers } from "./confine";
export { readMissingGrants, readServiceRoles, serviceRoleName, type ServiceRole } from "./grants";
export { REPLICATING_USERS, SERVICE_ACCESS, type DatabaseUser } from "./service-access";
export { addSqlRole, listSqlRoles, removeSqlRole, removeTenantSqlRoles, type SqlRole } from "./sql-roles";
