// Gathers the evidence from the sandbox, the database, the topics and the logs.
import { globSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";

import type {
  Call,
  Change,
  Evidence,
  LedgerRow,
  Marketplace,
  Offer,
  OrderAct,
  OrderLine,
  Outcome,
  RecordAddress,
  Sale,
  State,
} from "../checker/evidence.ts";
import { salesElsewhere } from "../checker/truth.ts";
import { VENDORS } from "../checker/vendors.ts";
import { request } from "../rig/http.ts";
import { offsetIn } from "../rig/kafka.ts";
import { LEDGER_COLUMNS, LINE_COLUMNS, readEra, SKU } from "../rig/recorder.ts";
import type { Rig } from "../rig/rig.ts";
import { readSkusInUse } from "./renames.ts";
import { readRefusalsInInbox, readRequests } from "./requests.ts";
import type { Round } from "./round.ts";

interface SandboxOrder {
  readonly id: string;
  readonly marketplace: Marketplace;
  readonly account: string;
  readonly placedAt: string;
  readonly parts: {
    id: string;
    parentId?: string;
    state: Sale["state"];
    lines: { sku: string; quantity: number }[];
  }[];
}
type SandboxCall = Omit<Call, "atMs" | "text"> & {
  at: string;
  query: unknown;
  requestBody: unknown;
  reply: unknown;
};

async function ofAccounts<Item>({ rig, accounts }: Round, path: string): Promise<Item[]> {
  return (
    await Promise.all(
      accounts.map(({ name }) => rig.sandbox<Item | Item[]>("GET", `${path}?account=${name}`)),
    )
  ).flat() as Item[];
}

function salesOf({ id, marketplace, account, placedAt, parts }: SandboxOrder): Sale[] {
  return parts.flatMap((part) =>
    part.lines.map(({ sku, quantity }) => ({
      ...{ account, sku, units: quantity, state: part.state, placedMs: Date.parse(placedAt) },
      ...(VENDORS[marketplace].listsParts ? { orderId: part.id, splitFrom: part.parentId } : { orderId: id }),
    })),
  );
}

export async function readOutcome(round: Round): Promise<Outcome> {
  const { rig, tenants, accounts, products, journal } = round;
  const select = <Row extends object>(columns: string, table: string): Promise<Row[]> =>
    rig.database.rows<Row>(`SELECT ${columns} FROM ${table} WHERE tenant_id = ANY($1)`, [tenants]);
  const end: State = {
    requests: await readRequests(round),
    ledger: await select<LedgerRow>(LEDGER_COLUMNS, "delivery.ledger"),
    inventory: await select(`${SKU}, on_hand AS "onHand", reserved`, "catalog.inventory"),
    lines: await select<OrderLine>(LINE_COLUMNS, "catalog.order_lines"),
    skusInUse: await readSkusInUse(round),
    setAside: [...round.beforeRestore.setAside, ...(await readSetAside(round))],
    offers: (await ofAccounts<Offer>(round, "offers")).map(
      ({ account, sku, quantity, priceMinor, title }) => ({ account, sku, quantity, priceMinor, title }),
    ),
    sales: [
      ...(await ofAccounts<SandboxOrder>(round, "orders")).flatMap(salesOf),
      ...salesElsewhere(journal),
    ],
  };
  return { accounts, products, journal, end };
}

export async function readSetAside({ rig, offsets }: Round): Promise<RecordAddress[]> {
  const all = await rig.database.rows<RecordAddress>(
    `SELECT topic, partition, record_offset AS "offset" FROM delivery.set_aside`,
  );
  return all.filter(({ topic, partition, offset }) => offset >= offsetIn(offsets, topic, partition));
}

export async function readEvidence(
  round: Round,
  outcome: Outcome,
  texts: Evidence["texts"],
): Promise<Evidence> {
  const { rig, tenants, accounts, beforeRestore } = round;
  // In this order, so that whatever one source mentions the next one has.
  const era = await readEra(rig.database, tenants, beforeRestore.eras.at(-1)?.untilMs ?? 0);
  const changes = await ofAccounts<Omit<Change, "atMs"> & { at: string }>(round, "changes");
  const acts = await ofAccounts<Omit<OrderAct, "atMs" | "orderId"> & { at: string; order: string }>(
    round,
    "order-acts",
  );
  const counters = await ofAccounts<{ total: number; itemThrottles: number }>(round, "counters");
  const calls = await ofAccounts<SandboxCall>(round, "calls");
  if (calls.length < counters.reduce((sum, { total }) => sum + total, 0))
    throw new Error("The sandbox has forgotten some calls, so the history cannot be judged.");
  round.journal.secrets.push(...calls.flatMap(({ reply }) => tokensIn(reply)));
  return {
    ...outcome,
    untimed: rig.stack.isBorrowed,
    eras: [...beforeRestore.eras, era],
    changes: changes.map(({ at, ...change }) => ({ ...change, atMs: Date.parse(at) })),
    acts: acts.map(({ at, order, ...act }) => ({ ...act, orderId: order, atMs: Date.parse(at) })),
    refusalsInInbox: await readRefusalsInInbox(round),
    calls: calls
      .sort((a, b) => a.seq - b.seq)
      .map(({ seq, at, account, method, path, query, requestBody, status, fault }) => ({
        ...{ seq, account, method, path, status, fault },
        atMs: Date.parse(at),
        text: JSON.stringify([query, requestBody]),
      })),
    itemThrottles: Object.fromEntries(
      accounts.map(({ name }, index) => [name, counters[index]?.itemThrottles ?? NaN]),
    ),
    failingTargets: await readFailingTargets(rig),
    texts: [...texts, ...(await readTables(round))],
  };
}

function tokensIn(reply: unknown): string[] {
  const { access_token, refresh_token } = (reply ?? {}) as Record<string, unknown>;
  return [access_token, refresh_token].filter((token) => typeof token === "string");
}

async function readFailingTargets(rig: Rig): Promise<number> {
  const { text } = await request("GET", `${rig.replicasOf("stock-sync")[0]?.healthUrl}/metrics`);
  return [...text.matchAll(/^shelfsync_failing_targets\{.*\} (\d+)$/gm)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
}

async function readTables({ rig: { database }, tenants }: Round): Promise<Evidence["texts"]> {
  const tables = await database.rows<{ name: string; hasTenant: boolean }>(
    `SELECT format('%I.%I', table_schema, table_name) AS name, bool_or(column_name = 'tenant_id') AS "hasTenant"
     FROM information_schema.tables JOIN information_schema.columns USING (table_schema, table_name)
     WHERE table_type = 'BASE TABLE' AND table_schema IN ('catalog', 'delivery', 'api') GROUP BY 1`,
  );
  const texts = [];
  for (const { name, hasTenant } of tables) {
    const rows = await database.rows<{ text: string }>(
      `SELECT t::text AS text FROM ${name} t ${hasTenant ? "WHERE tenant_id = ANY($1) OR tenant_id IS NULL" : ""}`,
      hasTenant ? [tenants] : [],
    );
    texts.push({ source: `table ${name}`, text: rows.map(({ text }) => text).join("\n") });
  }
  return texts;
}

/** Gives a function that reads what has been logged since. */
export function markLogs({ stack }: Rig): () => { name: string; text: string }[] {
  const files = (): string[] =>
    globSync([...new Set([stack.folder, stack.status.home])].map((folder) => `${folder}/logs/*.log`));
  const sizes = new Map(files().map((file) => [file, statSync(file).size]));
  return () =>
    files().map((file) => {
      const [bytes, mark] = [readFileSync(file), sizes.get(file) ?? 0];
      // A log that is shorter than it was has been rotated.
      return { name: basename(file), text: bytes.subarray(bytes.length < mark ? 0 : mark).toString() };
    });
}
