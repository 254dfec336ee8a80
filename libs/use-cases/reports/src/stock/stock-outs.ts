import { code, type Sql } from "@shelfsync/catalog";
import { csvOfRows } from "@shelfsync/importing";
import { sumBy, uniq } from "es-toolkit";
import { z } from "zod";

import { DAY_MS, days, periodQuery, readPeriods, type SellerPeriod } from "../period";
import { amountMinor, bounded, FirstRows, MOST_CSV_ROWS, toTenths, whole, type Report } from "../report";
import { inTurn, withDetails } from "../turns";
import { readAvailability, readDemand, readPresentSku, readRecordStarts } from "./queries";
import { daysInStock, knownPart, overlapMs, RECENT_MS, type Demand, type Out } from "./rates";

const money = z.array(z.object({ currency: z.string(), amountMinor }));

const stockOut = z.object({
  tenant: z.string(),
  sku: z.string(),
  startedAt: z
    .date()
    .nullable()
    .describe("It can be before the period. Null if the history does not go back that far"),
  endedAt: z.date().nullable().describe("It can be after the period. Null if it still lasts"),
  secondsInPeriod: z.int(),
  estimatedLoss: z
    .object({
      units: z.number(),
      money,
      basisDays: z.number().describe("The days in stock that the rate is from"),
    })
    .nullable()
    .describe(
      "An estimate of what would have sold in those seconds. Null with less than a day in stock to go by",
    ),
});
type StockOut = z.infer<typeof stockOut>;
type Found = Omit<StockOut, "startedAt" | "endedAt"> & Out;

const query = periodQuery.extend({ sku: code.optional() });
const reply = days.extend({
  ...bounded(stockOut).shape,
  stillOut: z.int(),
  withoutEstimate: z.int(),
  estimatedLoss: z
    .object({ units: z.number(), money })
    .describe("Of all that have an estimate, listed or not"),
});

const CSV_FIELDS = [
  "tenant",
  "sku",
  "startedAt",
  "endedAt",
  "secondsInPeriod",
  "basisDays",
  "estimatedLostUnits",
  "estimatedLostMoneyMinor",
  "currency",
];

const costliestFirst = (a: Found, b: Found): number =>
  (b.estimatedLoss?.units ?? 0) - (a.estimatedLoss?.units ?? 0) || b.secondsInPeriod - a.secondsInPeriod;

export const stockOutsReport: Report<typeof query, typeof reply> = {
  summary:
    "what is or was out of stock, for how long, and an estimate of the sales that it cost. The most lost units come first",
  query,
  csvQuery: query,
  reply,
  async read(context, tenantId, asked, limit) {
    const period = await readPeriods(context.database, tenantId, asked);
    const first = new FirstRows(limit, costliestFirst);
    const lostMinor = new Map<string, number>();
    let [stillOut, withoutEstimate, lostUnits] = [0, 0, 0];
    for (const seller of period.sellers) {
      const found = await inTurn(context, seller.tenant, (sql) => findStockOuts(sql, seller, asked.sku));
      first.add(found);
      for (const { endMs, estimatedLoss } of found) {
        if (endMs === null) stillOut++;
        if (estimatedLoss === null) withoutEstimate++;
        lostUnits += estimatedLoss?.units ?? 0;
        for (const lost of estimatedLoss?.money ?? [])
          lostMinor.set(lost.currency, (lostMinor.get(lost.currency) ?? 0) + lost.amountMinor);
      }
    }
    const { items, total } = first.list();
    return {
      ...period.days,
      items: await withDetails(context, period.sellers, items, addStarts),
      total,
      stillOut,
      withoutEstimate,
      estimatedLoss: {
        units: toTenths(lostUnits),
        money: [...lostMinor].map(([currency, amount]) => ({ currency, amountMinor: amount })),
      },
    };
  },
  async csv(context, tenantId, asked) {
    return csvOfRows(
      CSV_FIELDS,
      whole(await this.read(context, tenantId, asked, MOST_CSV_ROWS)).flatMap(csvRows),
    );
  },
};

/** A further currency gets a row with only its money, so that every column can be summed. */
function csvRows({ estimatedLoss, secondsInPeriod, ...which }: StockOut): Record<string, unknown>[] {
  const [first, ...further] = (estimatedLoss?.money ?? []).map((lost) => ({
    currency: lost.currency,
    estimatedLostMoneyMinor: lost.amountMinor,
  }));
  return [
    {
      ...which,
      secondsInPeriod,
      basisDays: estimatedLoss?.basisDays,
      estimatedLostUnits: estimatedLoss?.units,
      ...first,
    },
    ...further.map((lost) => ({ ...which, ...lost })),
  ];
}

async function findStockOuts(
  sql: Sql,
  { tenant, startsAt, endsAt, nowMs }: SellerPeriod,
  onlySku?: string,
): Promise<Found[]> {
  const { historyFromMs, ordersFromMs } = await readRecordStarts(sql, tenant);
  const wanted = onlySku === undefined ? null : [await readPresentSku(sql, tenant, onlySku)];
  const sinceMs = Math.max(startsAt.getTime() - RECENT_MS, historyFromMs);
  const period = {
    fromMs: Math.max(startsAt.getTime(), historyFromMs),
    untilMs: Math.min(endsAt.getTime(), nowMs),
  };
  const basis = { fromMs: Math.max(sinceMs, ordersFromMs), untilMs: period.untilMs };
  const shelves = (await readAvailability(sql, tenant, sinceMs, wanted)).filter(
    ({ sku, outs }) => (wanted?.includes(sku) ?? true) && outs.some((out) => overlapMs(out, period) > 0),
  );
  const sources = shelves
    .filter((shelf) => daysInStock(shelf, basis) !== null)
    .map((shelf) => ({
      sku: shelf.sku,
      soldAs: shelf.sku,
      units: 1,
      fromMs: knownPart(shelf, basis).fromMs,
    }));
  const demand = await readDemand(sql, tenant, sources, basis.untilMs);

  return shelves.flatMap((shelf) => {
    const { sku } = shelf;
    const basisDays = daysInStock(shelf, basis);
    return shelf.outs.flatMap((out) => {
      const outMs = overlapMs(out, period);
      if (outMs === 0) return [];
      const estimatedLoss =
        basisDays === null ? null : estimateLoss(demand.get(sku) ?? [], basisDays, outMs / DAY_MS);
      return { tenant, sku, ...out, secondsInPeriod: Math.round(outMs / 1000), estimatedLoss };
    });
  });
}

function estimateLoss(
  sold: readonly Demand[],
  basisDays: number,
  outDays: number,
): StockOut["estimatedLoss"] {
  const share = outDays / basisDays;
  return {
    units: toTenths(share * sumBy(sold, ({ units }) => units)),
    money: sold.flatMap(({ currency, revenueMinor }) =>
      currency && revenueMinor ? { currency, amountMinor: Math.round(share * revenueMinor) } : [],
    ),
    basisDays: toTenths(basisDays),
  };
}

/** Only for those that began long before the period does it read a SKU's whole history. */
async function addStarts(
  sql: Sql,
  { tenant, startsAt }: SellerPeriod,
  found: readonly Found[],
): Promise<StockOut[]> {
  const older = uniq(found.filter(({ startMs }) => startMs === null).map(({ sku }) => sku));
  const shelves = older.length === 0 ? [] : await readAvailability(sql, tenant, 0, older);
  const startsMs = new Map(
    shelves.map(({ sku, outs }) => [
      sku,
      outs.find(({ endMs }) => (endMs ?? Infinity) > startsAt.getTime())?.startMs,
    ]),
  );
  const dateOf = (ms?: number | null): Date | null => (typeof ms === "number" ? new Date(ms) : null);
  return found.map(({ startMs, endMs, ...rest }) => ({
    ...rest,
    startedAt: dateOf(startMs ?? startsMs.get(rest.sku)),
    endedAt: dateOf(endMs),
  }));
}
