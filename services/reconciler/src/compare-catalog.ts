// Finds events that never reached the ledger, by working out what the bridge would publish now.

import { isDeepStrictEqual } from "node:util";

import {
  addWakeups,
  readListingContent,
  readPriceState,
  readShares,
  readStockState,
  readLinkedSkus,
  readQueuedSkus,
  type Pace,
} from "@shelfsync/catalog";
import {
  contentValue,
  listingState,
  priceTargets,
  priceValue,
  skuRecords,
  stockValue,
  withShares,
  readTargetStates,
  type TargetState,
  type LedgerKind,
} from "@shelfsync/ledger";
import type { HasContent, HasPrices } from "@shelfsync/ports";
import { sleep } from "@shelfsync/runtime";
import type { AccountContext } from "@shelfsync/workers";

import { recordFindings } from "./findings";

type Marketplace = HasPrices & Partial<HasContent>;

const PAGE_SKUS = 1000;
/** How long a change may be on its way before it counts as lost. */
const IN_TRANSIT_MS = 30_000;

/** `version` is the ledger's, and 0 where it has no row. */
type Difference = TargetState & { readonly version: number };

export async function compareCatalog(
  context: AccountContext,
  marketplace: Marketplace,
  pace: Pace,
): Promise<void> {
  const { database, account, signal } = context;
  const candidatePages: Difference[][] = [];
  for (let after = ""; !signal.aborted;) {
    const skus = await readLinkedSkus(database, account, after, PAGE_SKUS);
    const last = skus.at(-1);
    if (last === undefined) break;
    const differences = await findDifferences(context, marketplace, skus);
    if (differences.length > 0) candidatePages.push(differences);
    after = last;
  }
  if (candidatePages.length === 0) return;

  await sleep(Math.min(IN_TRANSIT_MS, pace.passMs / 3), signal);
  for (const candidates of candidatePages) {
    if (signal.aborted) return;
    const versions = new Map(candidates.map((row) => [keyOf(row), row.version]));
    const again = await findDifferences(context, marketplace, [...new Set(candidates.map((row) => row.sku))]);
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
  const changes = skus.map((sku) => ({ tenantId: account.tenantId, sku, cause: "", changedAtMs: 0 }));
  const mirrored = skuRecords(await readStockState(database, [account.tenantId], changes), changes).stock;
  const stock = withShares(mirrored, await readShares(database, mirrored));
  const prices = priceTargets(await readPriceState(database, changes), {
    [account.marketplace]: marketplace,
  });
  const { renderContent } = marketplace;
  const listings = await readListingContent(database, changes, renderContent ? [account.marketplace] : []);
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
    .map(({ kind, target, sku, value, detail, mode, retired, orderSequence }): TargetState => ({
      kind,
      target,
      sku,
      state: { value, detail, mode, retired, orderSequence },
    }));
  const stored = new Map((await readTargetStates(database, account, wanted)).map((row) => [keyOf(row), row]));
  return wanted.flatMap((row) => {
    const ledger = stored.get(keyOf(row));
    const inStep = row.state.retired
      ? (ledger?.state.retired ?? true)
      : isDeepStrictEqual(ledger?.state, row.state);
    return inStep ? [] : [{ ...row, version: ledger?.version ?? 0 }];
  });
}

const keyOf = ({ kind, target }: TargetState): string => `${kind}/${target}`;
