// The connector cuts long columns short, as one record over Kafka's limit would stop it for every seller (G8).

import { awaitVisibility, readEventColumns, type Sql } from "@shelfsync/catalog";
import {
  LONG_EVENT_COLUMNS,
  MAX_RECORD_BYTES,
  STREAMED_CHARACTERS,
  UndecodableError,
} from "@shelfsync/events";

export interface StreamedRow {
  readonly table: string;
  readonly row: Readonly<Record<string, unknown>>;
  readonly transactionId: number | undefined;
}

/** Leaves room for the row's other columns. */
const MAX_COLUMN_BYTES = MAX_RECORD_BYTES - 20_000;

/** The row with any such columns read again from its table. */
export async function wholeRow(
  sql: Sql,
  { table, row, transactionId }: StreamedRow,
  signal: AbortSignal,
): Promise<StreamedRow["row"]> {
  const columns = LONG_EVENT_COLUMNS[table] ?? [];
  const isCut = (value: unknown): boolean => typeof value === "string" && value.length >= STREAMED_CHARACTERS;
  if (!columns.some((column) => isCut(row[column]))) return row;
  if (!Number.isSafeInteger(row.id)) throw new UndecodableError("The row has no id");
  await awaitVisibility(sql, transactionId === undefined ? [] : [transactionId], signal);
  const stored = await readEventColumns(sql, table, Number(row.id), columns, MAX_COLUMN_BYTES);
  if (stored?.columns) return { ...row, ...stored.columns };
  const fault = stored ? `has ${stored.bytes} bytes, which is too large for Kafka` : "is no longer there";
  throw new UndecodableError(`Row ${String(row.id)} of catalog.${table} ${fault}`);
}
