// Each service, and Connect, logs in to Postgres under a role of its own. `migrate` gives those their grants.
import { createHmac } from "node:crypto";

import { Client, escapeIdentifier, escapeLiteral } from "pg";

const REPLICATING = ["connect", "cdc-bridge"];
const LOGINS = [
  ...REPLICATING,
  ...["api", "stock-sync", "price-sync", "listing-sync", "order-ingest", "reconciler", "erp-ingest"],
];

/** The owner's, for a program without a role. Passwords follow from the owner's, so a home need not store them. */
export function databaseUrlOf(program: string, ownerUrl: string): string {
  if (!LOGINS.includes(program)) return ownerUrl;
  const url = new URL(ownerUrl);
  url.username = `${url.pathname.slice(1)}_${program.replace("-", "_")}`;
  url.password = createHmac("sha256", url.password).update(program).digest("hex").slice(0, 32);
  return url.href;
}

export async function createLogins(ownerUrl: string): Promise<void> {
  const client = new Client({ connectionString: ownerUrl, ssl: false });
  await client.connect();
  try {
    for (const program of LOGINS) {
      const { username, password } = new URL(databaseUrlOf(program, ownerUrl));
      const { rowCount } = await client.query("SELECT FROM pg_roles WHERE rolname = $1", [username]);
      await client.query(
        `${rowCount ? "ALTER" : "CREATE"} ROLE ${escapeIdentifier(username)} LOGIN PASSWORD ${escapeLiteral(password)}
         ${REPLICATING.includes(program) ? "REPLICATION" : ""}`,
      );
    }
  } finally {
    await client.end();
  }
}
