import { randomUUID } from "node:crypto";

import { TENANT_PREFIX } from "../plan/cast.ts";
import type { Flip } from "../plan/faults.ts";
import { sleep } from "../rig/waiting.ts";
import type { Round } from "./round.ts";

export async function flip(
  { rig, accounts, journal, injected }: Round,
  { action, scope, lastsMs }: Flip,
): Promise<void> {
  const reason = TENANT_PREFIX + randomUUID();
  const begunMs = Date.now();
  await rig.database.rows(
    "INSERT INTO catalog.controls (action, reason, marketplace, tenant_id, account) VALUES ($1, $2, $3, $4, $5)",
    [action, reason, scope.marketplace, scope.tenant, scope.account],
  );
  const setMs = Date.now();
  await sleep(lastsMs);
  const covered = accounts.filter(
    ({ marketplace, tenant, name }) =>
      (scope.marketplace ?? marketplace) === marketplace &&
      (scope.tenant ?? tenant) === tenant &&
      (scope.account ?? name) === name,
  );
  journal.controls.push({
    action,
    accounts: covered.map(({ name }) => name),
    begunMs,
    setMs,
    liftedMs: Date.now(),
  });
  await rig.database.rows("DELETE FROM catalog.controls WHERE reason = $1", [reason]);
  injected.push(`${action} ${Object.keys(scope).at(-1) ?? "everything"}`);
}
