// Schedules a promotion only if neither of its ends would be held.

import {
  addCheckedPromotion,
  lockAndFindClashes,
  readPriceState,
  type NewPromotion,
  type Sql,
} from "@shelfsync/catalog";
import { openAccount, type Context } from "@shelfsync/context";
import { priceTargets, readHolds, type PricedTarget } from "@shelfsync/ledger";
import { marketplaceNamed, MARKETPLACES } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";

import { deliveryMs, moveProblem, type PriceMove } from "./promotion-check";

const PROBLEMS_SHOWN = 20;

/** Returns how long each account's prices will take, in words. */
export function schedulePromotion(
  context: Context,
  promotion: NewPromotion,
  options: { readonly allowLargeSteps: boolean; readonly maxDelayMinutes: number },
): Promise<string[]> {
  return context.database.transaction(async (sql) => {
    const clashes = await lockAndFindClashes(sql, promotion);
    refuse(
      clashes.map(({ sku, other }) =>
        other === null ? `There is no product ${sku}` : `${sku} is in promotion ${other} already`,
      ),
    );
    // Stored first, so that the checks see exactly what the bridge will. A refusal rolls it back.
    await addCheckedPromotion(sql, promotion);
    const moves = await readMoves(sql, promotion);
    const skus = new Set(promotion.skus);
    const held = (await readHolds(sql, promotion.tenantId)).filter(
      (hold) => hold.kind === "price" && skus.has(hold.sku),
    );
    const delays = await estimateDelays({ ...context, database: { ...context.database, ...sql } }, moves);
    const limitMs = Math.min(
      options.maxDelayMinutes * 60_000,
      promotion.endsAt.getTime() - promotion.startsAt.getTime(),
    );
    refuse([
      ...held.map((hold) => `${hold.account} ${hold.sku} is held now: ${hold.message}`),
      ...moves.flatMap(
        (move) =>
          moveProblem(move, marketplaceNamed(move.to.marketplace).priceRules, options.allowLargeSteps) ?? [],
      ),
      ...delays
        .filter(({ ms }) => ms > limitMs)
        .map((delay) => `${describeDelay(delay)}, which is longer than the promotion or \`maxDelayMinutes\``),
    ]);
    return delays.map(describeDelay);
  });
}

async function readMoves(sql: Sql, { tenantId, skus, startsAt, endsAt }: NewPromotion): Promise<PriceMove[]> {
  const keys = skus.map((sku) => ({ tenantId, sku }));
  const pricesAt = async (ms: number): Promise<Map<string, PricedTarget>> => {
    const targets = priceTargets(await readPriceState(sql, keys, new Date(ms)), MARKETPLACES);
    return new Map(
      targets
        .filter(({ mode }) => mode !== "unmanaged")
        .map((target) => [`${target.account}/${target.target}`, target]),
    );
  };
  const moves: PriceMove[] = [];
  for (const [end, at] of [
    ["start", startsAt],
    ["end", endsAt],
  ] as const) {
    const before = await pricesAt(at.getTime() - 1);
    for (const [key, to] of await pricesAt(at.getTime()))
      moves.push({ end, to, from: before.get(key) ?? to });
  }
  return moves;
}

interface Delay {
  readonly account: string;
  readonly targets: number;
  readonly ms: number;
}

async function estimateDelays(context: Context, moves: readonly PriceMove[]): Promise<Delay[]> {
  const delays: Delay[] = [];
  for (const starts of Map.groupBy(
    moves.filter(({ end }) => end === "start"),
    ({ to }) => to.account,
  ).values()) {
    if (!starts[0]) continue;
    const { account, link } = await openAccount(context, starts[0].to);
    const writer = marketplaceNamed(account.marketplace).priceWriter(link);
    delays.push({
      account: account.account,
      targets: starts.length,
      ms: deliveryMs(starts.length, writer) / account.speed,
    });
  }
  return delays;
}

function describeDelay({ account, targets, ms }: Delay): string {
  const time = ms < 120_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.ceil(ms / 60_000)} minutes`;
  return `${account}: sending ${targets} price${targets === 1 ? "" : "s"} takes up to ${time}`;
}

function refuse(problems: readonly string[]): void {
  if (problems.length === 0) return;
  const more = problems.length > PROBLEMS_SHOWN ? [`and ${problems.length - PROBLEMS_SHOWN} more`] : [];
  throw new InputError(
    [
      "Nothing was scheduled:",
      ...[...problems.slice(0, PROBLEMS_SHOWN), ...more].map((line) => `  ${line}`),
    ].join("\n"),
  );
}
