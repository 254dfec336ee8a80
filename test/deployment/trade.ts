// A seller's day on the deployment, by way of the assembled CLI.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { answersOk } from "../../deploy/local/src/processes/probes";
import { waitFor } from "../stack/wait-for";
import { checkout } from "./guide";
import type { Site } from "./site";

type Shell = (script: string) => Promise<string>;

export const cliOf = ({ home }: Site): string => join(home, "image/apps/cli/dist/main.js");

export async function startSandbox(site: Site): Promise<void> {
  await site.supervisor.start([
    {
      ...{ name: "sandbox", file: process.execPath, args: [cliOf(site), "serve", "sandbox"] },
      env: { SHELFSYNC_SANDBOX_PORT: String(site.ports.byName.sandbox) },
      isReady: () => answersOk(`http://${site.addressOf("sandbox")}/_sandbox/health`),
    },
  ]);
}

async function untilShown(shell: Shell, commands: string, shown: string): Promise<void> {
  const squeeze = (text: string): string => text.replaceAll(/ +/g, " ");
  const check = async () => {
    const output = squeeze(await shell(commands));
    for (const line of squeeze(shown).split("\n")) expect(output).toContain(line);
  };
  await waitFor(check, 60_000, 1000);
}

/** An import, going live, an order, its shipment and a held price. */
export async function followTutorial(site: Site, shell: Shell): Promise<void> {
  await shell(`SANDBOX=http://${site.addressOf("sandbox")}/_sandbox`);
  const page = readFileSync(join(checkout, "docs/tutorial.md"), "utf8");
  // Its first block is for the local stack.
  const [, ...steps] = page.matchAll(/^```sh\n([^`]+)```\n(?:\n```text\n([^`]+)\n```)?/gm);
  for (const [, commands, shown] of steps)
    await (shown ? untilShown(shell, commands, shown) : shell(commands));
}

/** The tutorial keeps two units in reserve. */
export const awaitOffer = (shell: Shell, sku: string, onHand: number): Promise<void> =>
  untilShown(shell, `curl -s "$SANDBOX/offers?account=teashop&sku=${sku}"`, `"quantity":${onHand - 2},`);

/** Another database on the same server stands for the seller's. */
export async function addErpSource(site: Site, shell: Shell, mugs: number): Promise<void> {
  await shell(`
    psql -v ON_ERROR_STOP=1 "$ADMIN_URL" <<END
      CREATE ROLE erp_reader LOGIN REPLICATION PASSWORD 'the-seller-s';
      CREATE DATABASE trade;
      \\c trade
      CREATE TABLE stock (item text PRIMARY KEY, qty int);
      INSERT INTO stock VALUES ('MUG', ${mugs});
      GRANT SELECT ON stock TO erp_reader;
      CREATE PUBLICATION shelfsync FOR TABLE stock;
END
    echo the-seller-s | shelfsync erp add trade --tenant teashop --url "postgres://erp_reader@${site.addressOf("postgres")}/trade?sslmode=verify-full" \\
      --set database.sslrootcert=/etc/shelfsync/tls/ca.pem \\
      --table public.stock --sku-column item --quantity-column qty --warehouse main --figures gross`);
}
