import type { ReturnSnapshot, UnclearItem } from "@shelfsync/domain";
import {
  clip,
  DAY_MS,
  HOUR_MS,
  joinLists,
  type List,
  type ReturnFeed,
  type ReturnPage,
  unknownState,
  unreadableItem,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "./api";
import { furtherStores } from "./listings";
import { runReport } from "./reports";
import { STATES, whereIs } from "./states";
import { stockOfferId, type Store } from "./stores";

const WINDOW_MS = 59 * DAY_MS;
/** A request can be approved days after its date, and a report can be cancelled although it has data. */
const OVERLAP_MS = 14 * DAY_MS;

const cursorSchema = z.object({ fromMs: z.number() });

const rowSchema = z.object({
  "Order ID": z.string().min(1),
  "Amazon RMA ID": z.string(),
  "Merchant SKU": z.string().min(1),
  "Return quantity": z.string(),
  "Return request status": z.string(),
  "Order Item ID": z.string(),
});
type Row = z.infer<typeof rowSchema>;

const LAYOUT = {
  // Only the last column may be missing.
  columns: Object.keys(rowSchema.shape).map((name) => (name === "Order Item ID" ? `${name}?` : name)),
  row: rowSchema,
};

const idOf = (row: Row): string => `${row["Order ID"]}/${row["Amazon RMA ID"]}/${row["Merchant SKU"]}`;

/** Undefined if no goods are coming, or none yet. */
function unitsOf(row: Row): number | UnclearItem | undefined {
  const status = row["Return request status"];
  const where = whereIs(STATES.return, status.toLowerCase().replaceAll(/[^a-z]/g, ""));
  if (!where) return unknownState(idOf(row), clip(status || "(none)"));
  if (where === "with-buyer") return undefined;
  const units = row["Return quantity"].trim();
  if (row["Amazon RMA ID"] !== "" && /^\d{1,6}$/.test(units)) return Number(units) || undefined;
  const lack = "it needs an Amazon RMA ID and a whole Return quantity";
  return unreadableItem(lack, { id: idOf(row), offerIds: [] });
}

function readRows({ items, unreadable }: List<Row>, home: Store): Omit<ReturnPage, "cursor" | "more"> {
  const unclear = new Map<string, UnclearItem>();
  const returns = new Map<string, ReturnSnapshot>();
  const understood = new Set<string>();
  for (const row of unreadable) {
    const known = rowSchema.safeParse(row.raw).data;
    const item = unreadableItem(row, { id: known && idOf(known), offerIds: [] });
    unclear.set(item.id, item);
  }
  // A row can come again, in another store's report or for a second label. Two items of one SKU add up.
  for (const row of new Map(items.map((each) => [`${idOf(each)}/${each["Order Item ID"]}`, each])).values()) {
    const returnId = idOf(row);
    const units = unitsOf(row);
    if (typeof units === "object") unclear.set(returnId, units);
    // The second id is the one that the request had while it lacked an RMA id.
    else understood.add(returnId).add(idOf({ ...row, "Amazon RMA ID": "" }));
    if (typeof units !== "number") continue;
    const quantity = units + (returns.get(returnId)?.quantity ?? 0);
    const lineId = stockOfferId(row["Merchant SKU"], home);
    returns.set(returnId, { returnId, orderId: row["Order ID"], lineId, quantity });
  }
  return {
    returns: [...returns.values()].filter(({ returnId }) => !unclear.has(returnId)),
    unclear: [...unclear.values()],
    settledIds: [...understood].filter((id) => !unclear.has(id) && !returns.has(id)),
  };
}

export function createReturnFeed(api: Api): ReturnFeed {
  return {
    intervalMs: HOUR_MS,
    async read({ cursor, now }) {
      const nowMs = now.getTime();
      const fromMs = Math.min(cursorSchema.nullable().parse(cursor)?.fromMs ?? Infinity, nowMs - OVERLAP_MS);
      // On a whole day, so that a second attempt asks for the same report and finds it under way.
      const startMs = fromMs - (fromMs % DAY_MS);
      const endMs = Math.min(nowMs, startMs + WINDOW_MS);
      const request = {
        reportType: "GET_FLAT_FILE_RETURNS_DATA_BY_RETURN_DATE",
        dataStartTime: new Date(startMs).toISOString(),
        dataEndTime: new Date(endMs).toISOString(),
      };
      const reports: List<Row>[] = [];
      for (const store of [api.home, ...(await furtherStores(api))])
        reports.push(await runReport(api, store, request, LAYOUT));
      const rows = joinLists(reports);
      return { ...readRows(rows, api.home), cursor: { fromMs: endMs - OVERLAP_MS }, more: endMs < nowMs };
    },
  };
}
