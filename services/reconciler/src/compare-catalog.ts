// Finds events that never reached the ledger, by working out what the bridge would publish now.

import { isDeepStrictEqual } from "node:util";

import {
  addWakeups,
  readListingContent,
  readPriceState,
  readShares,
  readStockState,
  type AccountKey,
  type Sql,
} from "@shelfsync/catalog";
import {
  contentValue,
  listingState,
  priceTargets,
  priceValue,
  skuRecords,
  stockValue,
  withShares,
  type LedgerKind,
} from "@shelfsync/ledger";
import type { HasContent, HasPrices } from "@shelfsync/ports";
import { sleep } from "@shelfsync/runtime";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings } from "./findings";
import type { Pace } from "./passes";

type Marketplace = HasPrices & Partial<HasContent>;

const PAGE_SKUS = 1000;
/** How long a change may be on its way before it counts as lost. */
const IN_TRANSIT_MS = 30_000;

interface Row {
  readonly kind: LedgerKind;
  readonly target: string;
  readonly sku: string;
  readonly state: { value: number; detail: unknown; mode: string; retired: boolean; orderSequence: number };
}

/** `version` is the ledger's, and 0 where it has no row. */
type Difference = Row & { readonly version: number };

export async function compareCatalog(
  context: AccountContext,
  marketplace: Marketplace,
  pace: Pace,
): Promise<void> {
  const { database, account, signal } = context;
  const suspectPages: Difference[][] = [];
  for (let after = ""; !signal.aborted;) {
    const skus = await readLinkedSkus(database, account, after);
    const last = skus.at(-1);
    if (last === undefined) break;
    const differences = await findDifferences(context, marketplace, skus);
    if (differences.length > 0) suspectPages.push(differences);
    after = last;
  }
  if (suspectPages.length === 0) return;

  await sleep(Math.min(IN_TRANSIT_MS, pace.passMs / 3), signal);
  for (const suspects of suspectPages) {
    if (signal.aborted) return;
    const versions = new Map(suspects.map((row) => [keyOf(row), row.version]));
    const again = await findDifferences(context, marketplace, [...new Set(suspects.map((row) => row.sku))]);
    // A row that has had any record meanwhile is being served, and one with a wakeup is about to be.
    const queued = await readQueuedSkus(
      database,
      account.tenantId,
      again.map((row) => row.sku),
    );
    const lost = again.filter((row) => versions.get(keyOf(row)) === row.version && !queued.has(row.sku));
    for (const [kind, rows] of Map.groupBy(lost, (row) => row.kind)) await askAgain(context, kind, rows);
  }
}

function askAgain(context: AccountContext, kind: LedgerKind, rows: readonly Difference[]): Promise<void> {
  return recordFindings(context, kind, async (sql) => {
    await addWakeups(
      sql,
      rows.map(({ sku }) => ({ tenantId: context.account.tenantId, sku })),
      "lost-event",
    );
    const message = "A change in the catalog did not reach the ledger";
    return rows.map(({ target, sku, version, state }) => ({
      target,
      sku,
      version,
      value: state.value,
      status: "drift",
      cause: "lost-event",
      message,
    }));
  });
}

async function findDifferences(
  { database, account }: AccountContext,
  marketplace: Marketplace,
  skus: readonly string[],
): Promise<Difference[]> {
  const looks = skus.map((sku) => ({ tenantId: account.tenantId, sku, cause: "", changedAtMs: 0 }));
  const mirrored = skuRecords(await readStockState(database, [account.tenantId], looks), looks).stock;
  const stock = withShares(mirrored, await readShares(database, mirrored));
  const prices = priceTargets(await readPriceState(database, looks), { [account.marketplace]: marketplace });
  const { renderContent } = marketplace;
  const listings = await readListingContent(database, looks, renderContent ? [account.marketplace] : []);
  const wanted = [
    ...stock.map((record) => ({ kind: "stock" as const, ...record, ...stockValue(record) })),
    ...prices.map((record) => ({ kind: "price" as const, ...record, ...priceValue(record) })),
    ...listings
      .map(listingState)
      .flatMap((record) =>
        renderContent
          ? [{ kind: "content" as const, ...record, ...contentValue(record, renderContent) }]
          : [],
      ),
  ]
    .filter((record) => record.account === account.account)
    .map(({ kind, target, sku, value, detail, mode, retired, orderSequence }): Row => ({
      kind,
      target,
      sku,
      state: { value, detail, mode, retired, orderSequence },
    }));
  const stored = new Map((await readLedgerRows(database, account, wanted)).map((row) => [keyOf(row), row]));
  return wanted.flatMap((row) => {
    const ledger = stored.get(keyOf(row));
    const inStep = row.state.retired
      ? (ledger?.state.retired ?? true)
      : isDeepStrictEqual(ledger?.state, row.state);
    return inStep ? [] : [{ ...row, version: ledger?.version ?? 0 }];
  });
}

const keyOf = ({ kind, target }: Row): string => `${kind}/${target}`;

async function readLinkedSkus(sql: Sql, { tenantId, account }: AccountKey, after: string): Promise<string[]> {
  const rows = await sql.rows<{ sku: string }>(
    `SELECT DISTINCT sku FROM catalog.known_offers WHERE (tenant_id, account) = ($1, $2) AND sku > $3 ORDER BY sku LIMIT ${PAGE_SKUS}`,
    [tenantId, account, after],
  );
  return rows.map(({ sku }) => sku);
}

function readLedgerRows(
  sql: Sql,
  { tenantId, account }: AccountKey,
  wanted: readonly Row[],
): Promise<Difference[]> {
  // A row with no figure that the fold keeps live, at zero, is in step with its unmanaged record.
  return sql.rows<Difference>(
    `SELECT l.kind, l.target, l.sku, l.version, json_build_object(
       'mode', CASE WHEN l.reason = 'no-figure' THEN 'unmanaged' ELSE l.mode END,
       'value', l.value, 'detail', l.detail, 'retired', l.retired, 'orderSequence', l.order_sequence) AS state
     FROM unnest($3::text[], $4::text[]) AS n(kind, target)
     JOIN delivery.ledger l ON (l.kind, l.tenant_id, l.account, l.target) = (n.kind, $1, $2, n.target)`,
    [tenantId, account, wanted.map((row) => row.kind), wanted.map((row) => row.target)],
  );
}

async function readQueuedSkus(sql: Sql, tenantId: string, skus: readonly string[]): Promise<Set<string>> {
  const rows = await sql.rows<{ sku: string }>(
    "SELECT sku FROM catalog.wakeups WHERE tenant_id = $1 AND due_at <= now() AND sku = ANY($2)",
    [tenantId, skus],
  );
  return new Set(rows.map(({ sku }) => sku));
}
