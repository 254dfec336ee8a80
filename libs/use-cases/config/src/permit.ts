// A rules file, or its undoing, needs the permission of each setting that it changes, as that setting's own route does.

import { readRevertExtras, type Sql } from "@shelfsync/catalog";
import {
  isNotNarrowed,
  permissionsOfSetting,
  requirePermissions,
  requireProductEdits,
  requireSettings,
  WHOLE_PRODUCTS,
  type Permission,
  type Permitted,
} from "@shelfsync/context";

import { differences, type Difference, type Path } from "./tree";

/** The path starts at an account, or at what a rule set gives one. */
function ofAccount([field = "", , inner]: Path): readonly Permission[] {
  if (!["tags", "brands", "listings"].includes(field)) return permissionsOfSetting(field);
  // Without a field, a rule set deletes the whole rule.
  return inner === undefined ? ["prices", "settings"] : permissionsOfSetting(inner);
}

function ofSeller([top, , ...rest]: Path): readonly Permission[] {
  if (top === "accounts") return ofAccount(rest);
  return top === "sources" ? ["settings", ...WHOLE_PRODUCTS] : ["settings"];
}

function ofSet([top, ...rest]: Path): readonly Permission[] {
  if (top === "everyAccount") return ofAccount(rest);
  return top === "marketplaces" ? ofAccount(rest.slice(1)) : [];
}

export function requireSellerChanges(caller: Permitted, changes: readonly Difference[]): void {
  for (const { path } of changes)
    requirePermissions(caller, ofSeller(path), `Changing \`${path.join(".")}\``);
}

/** Even with no follower, as it will reach the accounts of those that join. */
export function requireSetChange(caller: Permitted, name: string, before: unknown, after: unknown): void {
  const what = `Changing the rule set ${name}`;
  requirePermissions(
    caller,
    ["settings", ...differences(before, after).flatMap(({ path }) => ofSet(path))],
    what,
  );
}

/** For a change that no rules file made. Labels, a rule's stock fields and a guard can go back with its prices. */
export async function requirePriceRevert(
  sql: Sql,
  caller: Permitted,
  tenantId: string,
  change: string,
): Promise<void> {
  if (isNotNarrowed(caller)) return;
  requirePermissions(caller, ["prices"], "Undoing a change of prices");
  const extras = await readRevertExtras(sql, tenantId, change);
  if (extras.stockRules) requirePermissions(caller, ["settings"], "Undoing a rule that has stock fields");
  if (extras.minMargin) requireSettings(caller, ["minMarginPercent"]);
  const labels = (["tags", "brand"] as const).filter((label) => extras[label]);
  await requireProductEdits(sql, caller, tenantId, labels);
}
