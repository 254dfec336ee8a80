import {
  liftControls,
  readControls,
  setControl,
  type Control,
  type ControlScope,
  type Sql,
} from "@shelfsync/catalog";
import { actorPrefixesOf, requirePermissions, type Caller } from "@shelfsync/context";
import { readLeftOnSale, type LeftOnSale } from "@shelfsync/ledger";

/** A tenant sees its own controls, and wider ones without their reason, which may speak of other sellers. */
export async function controlsInForce(sql: Sql, { tenantId }: Caller): Promise<Control[]> {
  const all = await readControls(sql);
  if (tenantId === null) return all;
  return all
    .filter(({ tenant }) => tenant === null || tenant === tenantId)
    .map((control) => (control.tenant === null ? { ...control, reason: null } : control));
}

/** Whoever watches prices may stop one seller's writes. Lifting that needs `settings`, as its route says. */
export async function applyControl(
  sql: Sql,
  caller: Caller,
  { action, reason, ...scope }: ControlScope & { action: Control["action"]; reason?: string },
): Promise<{ inForce: Control[]; leftOnSale: LeftOnSale[] }> {
  if (action === "off-sale") requirePermissions(caller, ["settings"], "Taking offers off sale");
  if (scope.tenant === undefined) requirePermissions(caller, ["settings"], "A control for all sellers");
  await setControl(sql, action, scope, reason);
  return {
    inForce: await controlsInForce(sql, caller),
    leftOnSale: action === "off-sale" ? await readLeftOnSale(sql, scope) : [],
  };
}

/** A tenant lifts only what its own keys and people set, so it cannot undo an operator's stop. */
export async function liftControlsAs(
  sql: Sql,
  caller: Caller,
  { action, ...scope }: ControlScope & { action?: Control["action"] },
): Promise<{ lifted: Control[]; inForce: Control[] }> {
  const setByPrefixes = caller.tenantId === null ? undefined : actorPrefixesOf(caller.tenantId);
  const lifted = await liftControls(sql, scope, action, setByPrefixes);
  return { lifted, inForce: await controlsInForce(sql, caller) };
}
