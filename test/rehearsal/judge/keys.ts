// Keys that were made at the start go on doing what they could, and no more.
import type { Findings } from "../../chaos/checker/findings.ts";
import type { Round } from "../../chaos/run/round.ts";

type Kind = "tenant" | "read-only" | "revoked";
export type Keys = Record<Kind, string>;

/** The statuses for reading and writing its seller's data. */
const ANSWERS: Record<Kind, readonly number[]> = {
  tenant: [200, 200],
  "read-only": [200, 403],
  revoked: [401, 401],
};

export async function makeKeys({ rig, cast, journal }: Round): Promise<Keys> {
  const make = (name: Kind, scope: string): Promise<{ id: string; secret: string }> =>
    rig.api("POST", "/keys", { name, scope, tenant: cast.bystander.tenant });
  const revoked = await make("revoked", "tenant");
  await rig.api("DELETE", `/keys/${revoked.id}`);
  const keys = {
    tenant: (await make("tenant", "tenant")).secret,
    "read-only": (await make("read-only", "read-only")).secret,
    revoked: revoked.secret,
  };
  journal.secrets.push(...Object.values(keys));
  return keys;
}

export async function keysWork({ rig, cast }: Round, keys: Keys, findings: Findings): Promise<void> {
  const [own, other] = [cast.bystander, cast.backlogged].map(({ tenant }) => `/tenants/${tenant}`);
  const body = { items: [{ sku: cast.bystander.products[0]?.sku, weightGrams: 300 }] };
  for (const [kind, key] of Object.entries(keys) as [Kind, string][]) {
    const answers = [
      (await rig.askApi("GET", `${own}/stock`, { key })).status,
      (await rig.askApi("PATCH", `${own}/products`, { key, body })).status,
    ];
    findings.expect(
      answers.join() === ANSWERS[kind].join(),
      () =>
        `The ${kind} key got ${answers.join(" and ")} for a read and a write, not ${ANSWERS[kind].join(" and ")}`,
    );
    const { status } = await rig.askApi("GET", `${other}/stock`, { key });
    findings.expect(status >= 400, () => `The ${kind} key got ${status} for another seller's stock`);
  }
}
