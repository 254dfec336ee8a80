// Reads an off-boarding export twice: once to check that it is whole, and once to send it in small parts.

import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

import { ApiError } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { api } from "./api";
import type { TenantOptions } from "./options";
import { printJson, printList } from "./output";

const MOST_ROWS = 200;
const MOST_CHARACTERS = 500_000;

const rowLine = z.object({ table: z.string(), row: z.record(z.string(), z.unknown()) });
const line = z.union([
  rowLine,
  z.object({ end: z.literal(true), rows: z.int(), startedAt: z.string().optional() }),
]);
const tenantRow = z.object({
  id: z.string(),
  name: z.string(),
  currency: z.string(),
  time_zone: z.string(),
  stock_policy: z.enum(["mirror", "split"]),
  split_safety: z.int(),
});

export async function restore({ tenant, from, json }: TenantOptions & { from: string }): Promise<void> {
  const { seller, exportedAt } = await checkExport(from);
  if (seller.id !== tenant) throw new InputError(`${from} is the export of ${seller.id}, not of ${tenant}.`);
  await ensureTenant(seller);

  const tables = new Map<string, { table: string; rows: number; added: number; restorable: boolean }>();
  for await (const { table, rows } of partsOf(from)) {
    const sum = tables.get(table) ?? { table, rows: 0, added: 0, restorable: true };
    const { restorable, added } = sum.restorable
      ? await api("POST /tenants/:tenant/restore", { params: { tenant }, body: { table, rows, exportedAt } })
      : { restorable: false, added: 0 };
    tables.set(table, { table, restorable, rows: sum.rows + rows.length, added: sum.added + added });
  }
  const restored = [...tables.values()].filter(({ restorable }) => restorable);
  if (json) printJson({ exportedAt, tables: [...tables.values()] });
  else {
    printList(restored, ["table", "rows", "added"], "The export holds no catalog.");
    console.log(
      `Nothing is live. Count the stock, as Shelfsync has read no orders since the seller left. Then connect the accounts and go live again.`,
    );
  }
}

async function* linesOf(path: string): AsyncGenerator<z.infer<typeof line> & { characters: number }> {
  let number = 0;
  try {
    for await (const text of createInterface({ input: createReadStream(path) })) {
      number++;
      if (text.trim() !== "") yield { ...line.parse(JSON.parse(text.trim())), characters: text.length };
    }
  } catch (error) {
    const cause =
      number === 0
        ? (error as Error).message
        : `line ${number} is not a line of \`shelfsync offboard export\``;
    throw new InputError(`Cannot read ${path}: ${cause}.`, { cause: error });
  }
}

async function checkExport(path: string): Promise<{ seller: z.infer<typeof tenantRow>; exportedAt: string }> {
  let [rows, newestMs, isWhole] = [0, 0, false];
  let seller: z.infer<typeof tenantRow> | undefined;
  for await (const each of linesOf(path)) {
    isWhole = "end" in each && each.rows === rows;
    if ("end" in each) {
      // The first release did not record it, and its newest history stands in.
      if (each.startedAt) newestMs = Date.parse(each.startedAt);
      continue;
    }
    rows++;
    if (each.table === "catalog.tenants") seller = tenantRow.safeParse(each.row).data;
    // Rounded up, as the history has microseconds.
    if (each.table === "catalog.history") newestMs = Math.max(newestMs, Date.parse(String(each.row.at)) + 1);
  }
  if (!isWhole || !seller) throw new InputError(`${path} is cut short, so nothing was restored.`);
  return { seller, exportedAt: new Date(newestMs).toISOString() };
}

async function ensureTenant(seller: z.infer<typeof tenantRow>): Promise<void> {
  const { id, name, currency } = seller;
  const params = { tenant: id };
  const stored = await api("GET /tenants/:tenant", { params }).catch((error: unknown) => {
    if (error instanceof ApiError && error.problem.code === "not-found") return undefined;
    throw error;
  });
  if (stored && stored.currency !== currency)
    throw new InputError(
      `The export's prices are in ${currency}, but ${id} keeps them in ${stored.currency}.`,
    );
  if (stored) return;
  await api("POST /tenants", { body: { id, name, currency, timeZone: seller.time_zone } });
  const allocation = { stockPolicy: seller.stock_policy, splitSafety: seller.split_safety };
  await api("PATCH /tenants/:tenant", { params, body: allocation });
}

async function* partsOf(path: string): AsyncGenerator<{ table: string; rows: Record<string, unknown>[] }> {
  let part = { table: "", rows: [] as Record<string, unknown>[], characters: 0 };
  for await (const each of linesOf(path)) {
    const isFull = part.rows.length >= MOST_ROWS || part.characters > MOST_CHARACTERS;
    if ("end" in each || each.table !== part.table || isFull) {
      if (part.rows.length > 0) yield part;
      part = { table: "end" in each ? "" : each.table, rows: [], characters: 0 };
    }
    if ("end" in each) continue;
    part.rows.push(each.row);
    part.characters += each.characters;
  }
}
