import { Refusal } from "@shelfsync/runtime";

/** They narrow what a key's scope allows, and never widen it. */
export const PERMISSIONS = [
  "stock",
  "orders",
  "prices",
  "content",
  "settings",
  "approve",
  "reports",
] as const;

export type Permission = (typeof PERMISSIONS)[number];

export interface Permitted {
  /** All of them, for a caller that is not narrowed. */
  readonly permissions: readonly Permission[];
}

export const namePermissions = (permissions: readonly Permission[], joint: "and" | "or"): string =>
  `the permission${permissions.length > 1 && joint === "and" ? "s" : ""} ${permissions.map((name) => `\`${name}\``).join(` ${joint} `)}`;

/** Refuses a caller that lacks any of these. `what` starts the sentence, as in "Setting a price". */
export function requirePermissions(caller: Permitted, needed: readonly Permission[], what = "This"): void {
  const missing = PERMISSIONS.filter((name) => needed.includes(name) && !caller.permissions.includes(name));
  if (missing.length > 0)
    throw new Refusal("forbidden", "missing-permission", `${what} needs ${namePermissions(missing, "and")}.`);
}

export function requireOneOf(caller: Permitted, enough: readonly Permission[]): void {
  if (!enough.some((name) => caller.permissions.includes(name)))
    throw new Refusal("forbidden", "missing-permission", `This needs ${namePermissions(enough, "or")}.`);
}

export const isNotNarrowed = ({ permissions }: Permitted): boolean =>
  PERMISSIONS.every((name) => permissions.includes(name));
