// Schedules a promotion only if neither of its ends would be held.

import {
  addCheckedPromotion,
  code,
  databaseNow,
  lockAndFindClashes,
  minor,
  percent,
  readPricedSkus,
  readPriceState,
  resolveLocalTime,
  slug,
  type NewPromotion,
  type Sql,
} from "@shelfsync/catalog";
import { openAccount, type Context } from "@shelfsync/context";
import { priceTargets, readHolds, targetKey } from "@shelfsync/ledger";
import { marketplaceNamed, MARKETPLACES } from "@shelfsync/registry";
import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

import { deliveryMs, moveProblem, type PriceMove } from "./promotion-check";

const PROBLEMS_SHOWN = 20;

const localTime = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?$/, "write it as 2027-01-31T00:00, with no zone")
  .describe("In the seller's time zone");

export const promotionRequest = z
  .strictObject({
    id: slug,
    skus: z.union([z.array(code).min(1).max(100_000), z.literal("all")]),
    start: localTime,
    end: localTime,
    percentOff: percent.optional(),
    listPriceMinor: minor.optional(),
    allowLargeSteps: z.boolean().default(false),
    maxDelayMinutes: z.int().min(0).default(30).describe("How late the last price may be sent"),
  })
  .refine(
    (given) => (given.percentOff === undefined) !== (given.listPriceMinor === undefined),
    "Give a percentage or a price.",
  );
type Request = z.infer<typeof promotionRequest>;

/** `delivery` says in words how long each account's prices will take. */
export async function schedulePromotion(
  context: Context,
  tenantId: string,
  request: Request,
): Promise<{ id: string; startsAt: Date; endsAt: Date; delivery: string[] }> {
  const promotion = await resolveRequest(context.database, tenantId, request);
  const { id, startsAt, endsAt } = promotion;
  return context.database.transaction(async (sql) => {
    const clashes = await lockAndFindClashes(sql, promotion);
    refuseIfAny(
      clashes.map(({ sku, other }) =>
        other === null ? `There is no product ${sku}` : `${sku} is in promotion ${other} already`,
      ),
    );
    // Stored first, so that the checks see exactly what the bridge will. A refusal rolls it back.
    await addCheckedPromotion(sql, promotion);
    const starts = await readMoves(sql, promotion, "start");
    const ends = await readMoves(sql, promotion, "end");
    const skus = new Set(promotion.skus);
    const held = (await readHolds(sql, tenantId)).filter(
      ({ kind, sku }) => kind === "price" && skus.has(sku),
    );
    const inTransaction = { ...context, database: { ...context.database, ...sql } };
    const delays = await estimateDelays(inTransaction, tenantId, starts);
    const limitMs = Math.min(request.maxDelayMinutes * 60_000, endsAt.getTime() - startsAt.getTime());
    refuseIfAny([
      ...held.map((hold) => `${hold.account} ${hold.sku} is held now: ${hold.message}`),
      ...[...starts, ...ends].flatMap(
        (move) =>
          moveProblem(move, marketplaceNamed(move.to.marketplace).priceRules, request.allowLargeSteps) ?? [],
      ),
      ...delays
        .filter(({ ms }) => ms > limitMs)
        .map(({ words }) => `${words}, which is longer than the promotion or \`maxDelayMinutes\``),
    ]);
    return { id, startsAt, endsAt, delivery: delays.map(({ words }) => words) };
  });
}

async function resolveRequest(sql: Sql, tenantId: string, request: Request): Promise<NewPromotion> {
  const instantOf = async (local: string): Promise<Date> => {
    const { at, timeZone, unique } = await resolveLocalTime(sql, tenantId, local);
    if (unique) return at;
    throw new InputError(
      `The clocks in ${timeZone} change at ${local}, so it comes twice or never. Choose another time.`,
    );
  };
  const start = await instantOf(request.start);
  const endsAt = await instantOf(request.end);
  const now = await databaseNow(sql);
  const startsAt = start > now ? start : now;
  if (endsAt <= startsAt) throw new InputError("The end must be after the start, and in the future.");
  const skus = request.skus === "all" ? await readPricedSkus(sql, tenantId) : [...new Set(request.skus)];
  if (skus.length === 0) throw new InputError(`${tenantId} has no listed products.`);
  return { ...request, tenantId, skus, startsAt, endsAt, percentOff: request.percentOff?.toString() };
}

/** How each managed price moves at one end of the promotion. */
async function readMoves(sql: Sql, promotion: NewPromotion, end: PriceMove["end"]): Promise<PriceMove[]> {
  const keys = promotion.skus.map((sku) => ({ tenantId: promotion.tenantId, sku }));
  const pricesAt = async (ms: number) => {
    const targets = priceTargets(await readPriceState(sql, keys, new Date(ms)), MARKETPLACES);
    return new Map(targets.filter(({ mode }) => mode !== "unmanaged").map((each) => [targetKey(each), each]));
  };
  const atMs = (end === "start" ? promotion.startsAt : promotion.endsAt).getTime();
  const before = await pricesAt(atMs - 1);
  return [...(await pricesAt(atMs))].map(([key, to]) => ({ end, to, from: before.get(key) ?? to }));
}

/** How long each account takes to send its prices. */
async function estimateDelays(context: Context, tenantId: string, moves: readonly PriceMove[]) {
  const delays = [];
  for (const [name, { length: count }] of Map.groupBy(moves, ({ to }) => to.account)) {
    const { account, link } = await openAccount(context, { tenantId, account: name });
    const ms = deliveryMs(count, marketplaceNamed(account.marketplace).priceWriter(link)) / account.speed;
    const time = ms < 120_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.ceil(ms / 60_000)} minutes`;
    delays.push({
      ms,
      words: `${name}: sending ${count} price${count === 1 ? "" : "s"} takes up to ${time}`,
    });
  }
  return delays;
}

function refuseIfAny(problems: readonly string[]): void {
  if (problems.length === 0) return;
  const lines = problems.slice(0, PROBLEMS_SHOWN);
  if (problems.length > PROBLEMS_SHOWN) lines.push(`and ${problems.length - PROBLEMS_SHOWN} more`);
  throw new InputError(["Nothing was scheduled:", ...lines].join("\n  "));
}
