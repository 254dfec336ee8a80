import { MARKETPLACES } from "@shelfsync/registry";
import { BUYER_MARKER } from "@shelfsync/sandbox";

import { runCli } from "../stack";
import { api } from "./api";
import { emptyShop, FAST } from "./shop";

/** The services log a vendor's error message. The doctor's report is passed around, and must not quote it. */
export const VENDOR_WORDS = "words of the vendor";

/** An account with an offer and an order, just connected and not linked. */
export async function connected(marketplace, options = {}) {
  const shop = await emptyShop();
  const channel = await shop.addChannel(marketplace, [{ sku: "MUG", quantity: 5 }], {
    speed: FAST,
    ...options,
  });
  if (channel.paths.orders) await channel.buy("MUG", 1, { placedAt: new Date(Date.now() - 600_000) });
  const path = `/tenants/${shop.id}/accounts/${channel.name}`;
  const { credentials } = channel;
  await api("PUT", `${path}/credentials`, { marketplace, credentials, sandbox: true, sandboxSpeed: FAST });
  await shop.examined();
  const doctor = (...flags) => runCli(["doctor", "--tenant", shop.id, "--account", channel.name, ...flags]);
  const secrets = Object.entries(credentials).flatMap(([field, value]) =>
    MARKETPLACES[marketplace].publicCredentialFields.includes(field) ? [] : [value],
  );
  /** Runs the doctor. Every report is searched for what it must never hold. */
  async function examine() {
    const { exitCode, stdout, stderr } = await doctor("--json");
    expect(stderr).toBe("");
    expect([BUYER_MARKER, VENDOR_WORDS, ...secrets].filter((text) => stdout.includes(text))).toEqual([]);
    const report = JSON.parse(stdout);
    return { exitCode, ...report, ...Object.groupBy(report.calls, ({ verdict }) => verdict) };
  }
  return { shop, channel, path, doctor, examine };
}

export const troubles = ({ calls }) =>
  calls.filter(({ verdict }) => verdict !== "works" && verdict !== "not-tried");
