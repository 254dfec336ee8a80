import { code } from "@shelfsync/catalog";
import { csvOfRows } from "@shelfsync/importing";
import { z } from "zod";

import { days, periodQuery, readPeriods } from "../period";
import { bounded, FirstRows, whole, type Report } from "../report";
import { inTurn, withDetails } from "../turns";
import { judge } from "./judge";
import { readEvidence, readOversoldLines } from "./queries";
import { oversell, type Oversell, type OversoldLine } from "./schema";

/** Each takes several look-ups for every target. */
const MOST_CSV_CASES = 10_000;

const CSV_FIELDS = [
  ...Object.keys(oversell.omit({ shown: true }).shape),
  ...["shownAccount", "shownMarketplace", "target", "soldHere", "confirmedQuantity", "confirmedAt"],
  ...["state", "owedQuantity", "owedSince", "code", "message"],
];

const query = periodQuery.extend({ sku: code.optional() });
const reply = days.extend({
  ...bounded(oversell).shape,
  oversoldUnits: z.int().describe("Of all, listed or not"),
});

export const oversellsReport: Report<typeof query, typeof reply> = {
  summary:
    "each order line that was sold beyond the stock, with what every marketplace showed then and why. The newest comes first",
  query,
  csvQuery: query,
  reply,
  async read(context, tenantId, asked, limit) {
    const period = await readPeriods(context.database, tenantId, asked);
    const newest = new FirstRows<OversoldLine>(limit, (a, b) => b.placedAt.getTime() - a.placedAt.getTime());
    let oversoldUnits = 0;
    for (const seller of period.sellers) {
      const lines = await inTurn(context, seller.tenant, (sql) =>
        readOversoldLines(sql, seller, asked.sku, limit),
      );
      newest.add(lines, lines[0]?.total);
      oversoldUnits += lines[0]?.totalUnits ?? 0;
    }
    const { items, total } = newest.list();
    const judged = await withDetails(context, period.sellers, items, async (sql, { tenant }, lines) => {
      const evidence = await readEvidence(sql, tenant, lines);
      return lines.flatMap((line, index) => (evidence[index] ? judge(line, evidence[index]) : []));
    });
    return { ...period.days, items: judged, total, oversoldUnits };
  },
  async csv(context, tenantId, asked) {
    return csvOfRows(
      CSV_FIELDS,
      whole(await this.read(context, tenantId, asked, MOST_CSV_CASES)).flatMap(csvRows),
    );
  },
};

/** A row for each target. Only a case's first has its units, so that they can be summed. */
function csvRows({
  shown,
  orderedUnits,
  oversoldUnits,
  openUnits,
  unreadUnits,
  ...line
}: Oversell): Record<string, unknown>[] {
  const [first, ...further] = shown.map(({ account, marketplace, soldHere, ...target }) => ({
    ...line,
    ...target,
    shownAccount: account,
    shownMarketplace: marketplace,
    soldHere: soldHere ? "yes" : "no",
  }));
  return [{ ...line, ...first, orderedUnits, oversoldUnits, openUnits, unreadUnits }, ...further];
}
