// Seals again, with the first key, all that another key sealed. A value is replaced only if it is still the one
// that was read, so a token renewed or credentials replaced meanwhile are never put back.

import { only, type AccountKey, type Keyring, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { route } from "../http/route";
import { walk } from "./walk";

interface Store {
  readonly table: string;
  readonly key: string;
  readonly column: string;
  /** Selects what the values are bound to. */
  readonly owner: string;
}

const OF_ACCOUNT = { column: "sealed", owner: `tenant_id AS "tenantId", account` };

// Tokens before credentials: a change of those restarts the account's workers, which then read the tokens afresh.
const STORES: readonly Store[] = [
  { table: "delivery.tokens", key: "tenant_id, account, fingerprint", ...OF_ACCOUNT },
  { table: "catalog.account_credentials", key: "tenant_id, account", ...OF_ACCOUNT },
  {
    table: "api.webhooks",
    key: "tenant_id, id",
    column: "sealed_secret",
    owner: `tenant_id AS "tenantId", 'webhook/' || id AS account`,
  },
  {
    table: "api.idempotent_requests",
    key: "key_id, idempotency_key",
    column: "sealed_reply",
    owner: `'' AS "tenantId", key_id AS account`,
  },
];

const outcome = z.object({
  table: z.string(),
  resealed: z.int(),
  left: z.int().describe("Still under another key"),
  unreadable: z.int().describe("Those of them that no key in the list opens"),
});
type Outcome = z.infer<typeof outcome>;

export async function resealAll(sql: Sql, keyring: Keyring): Promise<Outcome[]> {
  const outcomes = [];
  for (const store of STORES) outcomes.push(await reseal(sql, keyring, store));
  return outcomes;
}

async function reseal(sql: Sql, keyring: Keyring, { table, key, column, owner }: Store): Promise<Outcome> {
  const value = keyring.currentHeader;
  const where = `substring(${column} FOR ${value.length}) <> $1`;
  const counts = { resealed: 0, unreadable: 0 };
  const select = `${owner}, ${column} AS former`;
  for await (const page of walk<AccountKey & { former: Buffer }>(sql, {
    table,
    key,
    select,
    where,
    value,
    pageSize: 200,
  })) {
    const rows = page.flatMap((row) => {
      try {
        return [{ ...row, fresh: keyring.seal(row, keyring.open(row, row.former)) }];
      } catch {
        counts.unreadable++;
        return [];
      }
    });
    const keyOf = (alias: string): string => key.replaceAll(/\w+/g, `${alias}.$&`);
    const replaced = await sql.rows(
      `UPDATE ${table} t SET ${column} = n.fresh
       FROM unnest($1::json[], $2::bytea[], $3::bytea[]) AS n(position, former, fresh), json_populate_record(NULL::${table}, n.position) k
       WHERE (${keyOf("t")}) = (${keyOf("k")}) AND t.${column} = n.former RETURNING 1`,
      [rows.map((row) => row.position), rows.map((row) => row.former), rows.map((row) => row.fresh)],
    );
    counts.resealed += replaced.length;
  }
  return {
    table,
    ...counts,
    ...only(
      await sql.rows<{ left: number }>(`SELECT count(*) AS left FROM ${table} WHERE ${where}`, [value]),
    ),
  };
}

export const rotationRoute = route("POST /encryption/rotate", {
  summary: "Seal every secret again with the first of SHELFSYNC_ENCRYPTION_KEYS",
  access: "operator",
  reply: z.object({
    left: z.int().describe("At 0, the other keys can be dropped"),
    tables: z.array(outcome),
  }),
  async handle({ database, keyring }) {
    const tables = await resealAll(database, keyring);
    return { left: tables.reduce((sum, { left }) => sum + left, 0), tables };
  },
});
