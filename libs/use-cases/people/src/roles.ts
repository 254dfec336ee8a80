import { PERMISSIONS, type Caller } from "@shelfsync/context";
import { Refusal } from "@shelfsync/runtime";

export const ROLES = ["viewer", "warehouse", "manager", "admin", "operator"] as const;
export type Role = (typeof ROLES)[number];

/** Stands for the whole fleet where a seller's id could. */
export const FLEET = "*";

export const RIGHTS: Readonly<Record<Role, Pick<Caller, "scope" | "permissions">>> = {
  viewer: { scope: "read-only", permissions: PERMISSIONS },
  warehouse: { scope: "tenant", permissions: ["stock", "orders"] },
  manager: { scope: "tenant", permissions: PERMISSIONS.filter((name) => name !== "settings") },
  admin: { scope: "tenant", permissions: PERMISSIONS },
  operator: { scope: "operator", permissions: PERMISSIONS },
};

export function checkRoleFits(role: Role, tenant: string | null): void {
  const misfit = (detail: string): Refusal => new Refusal("refused", "role-does-not-fit", detail);
  const { scope } = RIGHTS[role];
  if (scope === "tenant" && tenant === null)
    throw misfit(`The role ${role} is for one seller. Name the tenant.`);
  if (scope === "operator" && tenant !== null)
    throw misfit("An operator has the whole fleet. For one seller, use the role admin.");
}
