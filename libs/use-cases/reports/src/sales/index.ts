import { code, slug } from "@shelfsync/catalog";
import { csvOfRows } from "@shelfsync/importing";
import { pick } from "es-toolkit";
import { z } from "zod";

import { days, periodQuery, readPeriods } from "../period";
import { bounded, FirstRows, MOST_CSV_ROWS, whole, type Report } from "../report";
import { addDaysLeft, stockLeft } from "../stock/days-left";
import { inTurn, withDetails, type ReportContext } from "../turns";
import { figures, readSalesGroups, type Figures, type SalesGroup } from "./queries";

const marketplace = z.string().nullable().describe("Null for the seller's own channels");
const ROWS = {
  day: z.object({ day: z.iso.date(), ...figures.shape }),
  marketplace: z.object({ marketplace, ...figures.shape }),
  account: z.object({ tenant: z.string(), account: z.string(), marketplace, ...figures.shape }),
  sku: z.object({
    tenant: z.string(),
    sku: z.string().nullable().describe("Null for lines that match no product yet"),
    ...figures.shape,
    ...stockLeft.shape,
  }),
};

const query = periodQuery.extend({
  account: slug.optional().describe("Or a channel of the seller's own"),
  sku: code.optional(),
});
const csvQuery = query.extend({ by: z.enum(["day", "marketplace", "account", "sku"]).default("sku") });

const reply = days.extend({
  totals: z.array(figures).describe("Like every list here, it has a row for each currency"),
  byDay: z.array(ROWS.day).describe("A day with no order is left out"),
  byMarketplace: z.array(ROWS.marketplace),
  byAccount: bounded(ROWS.account),
  bySku: bounded(ROWS.sku),
});

export const salesReport: Report<typeof query, typeof reply, typeof csvQuery> = {
  summary:
    "units and money by day, marketplace, account and SKU, with days of stock left. The most units come first",
  query,
  csvQuery,
  reply,
  read: (context, tenantId, asked, limit) =>
    readSales(context, tenantId, asked, { accounts: limit, skus: limit }),
  async csv(context, tenantId, { by, ...asked }) {
    const sales = await readSales(context, tenantId, asked, {
      accounts: MOST_CSV_ROWS,
      skus: by === "sku" ? MOST_CSV_ROWS : 0,
    });
    const rows = {
      day: () => sales.byDay,
      marketplace: () => sales.byMarketplace,
      account: () => whole(sales.byAccount),
      sku: () => whole(sales.bySku),
    };
    return csvOfRows(Object.keys(ROWS[by].shape), rows[by]());
  },
};

const mostUnitsFirst = (a: Figures, b: Figures): number => b.units - a.units;

async function readSales(
  context: ReportContext,
  tenantId: string | null,
  asked: z.output<typeof query>,
  limits: { accounts: number; skus: number },
): Promise<z.output<typeof reply>> {
  const period = await readPeriods(context.database, tenantId, asked);
  const [totals, byDay, byMarketplace] = [new Sums([]), new Sums(["day"]), new Sums(["marketplace"])];
  const byAccount = new FirstRows<SalesGroup & { tenant: string }>(limits.accounts, mostUnitsFirst);
  const bySku = new FirstRows<SalesGroup & { tenant: string }>(limits.skus, mostUnitsFirst);
  for (const seller of period.sellers) {
    const { tenant } = seller;
    const groups = await inTurn(context, tenant, (sql) => readSalesGroups(sql, seller, asked));
    const {
      day = [],
      account = [],
      sku = [],
    } = Object.groupBy(
      groups.map((group) => ({ ...group, tenant })),
      ({ grouping }) => grouping,
    );
    totals.add(day);
    byDay.add(day);
    byMarketplace.add(account);
    byAccount.add(account);
    bySku.add(sku);
  }
  const skus = bySku.list();
  return {
    ...period.days,
    totals: totals.rows().sort(mostUnitsFirst),
    byDay: byDay.rows().sort((a, b) => a.day.localeCompare(b.day) || a.currency.localeCompare(b.currency)),
    byMarketplace: byMarketplace.rows().sort(mostUnitsFirst),
    byAccount: byAccount.list(),
    bySku: { ...skus, items: await withDetails(context, period.sellers, skus.items, addDaysLeft) },
  };
}

const SUMMED = figures.omit({ currency: true }).keyof().options;

/** Adds up groups that have the same `fields`. The currency is always among them. */
class Sums<Field extends "day" | "marketplace"> {
  readonly #sums = new Map<string, Figures & Pick<SalesGroup, Field>>();

  constructor(private readonly fields: readonly Field[]) {}

  add(groups: readonly SalesGroup[]): void {
    for (const group of groups) {
      const key = JSON.stringify(pick(group, [...this.fields, "currency"]));
      const sum: Figures | undefined = this.#sums.get(key);
      if (sum) for (const field of SUMMED) sum[field] += group[field];
      else this.#sums.set(key, { ...group });
    }
  }

  rows(): (Figures & Pick<SalesGroup, Field>)[] {
    return [...this.#sums.values()];
  }
}
