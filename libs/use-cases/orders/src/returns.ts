import {
  readReturns,
  rejection,
  saveInspections,
  saveReturns,
  slug,
  validItems,
  writeBulk,
  type Database,
  type InspectedReturn,
  type ParsedItems,
  type Verdict,
  type Verdicts,
} from "@shelfsync/catalog";
import type { ReturnSnapshot } from "@shelfsync/domain";
import { keyBy, sumBy } from "es-toolkit";
import { z } from "zod";

import { keyOf, lineName, orderKey, quantity, vendorId } from "./fields";
import { judgeEach } from "./judge-each";
import { inOrderTurns } from "./order-turns";
import { lineNamed, noSuchOrder, readOrdersByKey, reject } from "./stored-orders";

export const newReturn = orderKey.extend({ returnId: vendorId.describe("Your own"), ...lineName, quantity });

export const inspection = z.strictObject({ account: slug, returnId: vendorId, sellable: z.boolean() });
type Inspection = z.infer<typeof inspection>;

const WHY_NO_STOCK = {
  "already-counted":
    "the shelf was counted after this return was reported, so the count is taken to include it. If it does not, count again.",
  "no-figure": "the warehouse has no figure for this product. Count it.",
  "not-restocked": "Shelfsync has taken no such units out of a count that it keeps.",
};

export function inspectReturns(
  database: Database,
  tenantId: string,
  items: ParsedItems<Inspection>,
): Promise<Verdicts> {
  return writeBulk(database, items, ["account", "returnId"], async (sql, batch) => {
    const saved = keyBy(await saveInspections(sql, tenantId, batch), keyOfReturn);
    return new Map(batch.map((item) => [item, verdictOf(item, saved[keyOfReturn(item)])]));
  });
}

export const keyOfReturn = (item: { account: string; returnId: string }): string =>
  `${item.account}/${item.returnId}`;

function verdictOf({ returnId, sellable }: Inspection, saved: InspectedReturn | undefined): Verdict {
  if (!saved) return rejection("not-found", `There is no return ${returnId}.`);
  const why = saved.notAdded ?? (sellable && !saved.restocked ? "not-restocked" : null);
  if (why === null) return { status: "done" };
  return { status: "done", code: why, detail: `No stock was added: ${WHY_NO_STOCK[why]}` };
}

/** For a sale from elsewhere, or a parcel that its marketplace does not report. */
export function enterReturns(
  database: Database,
  tenantId: string,
  items: ParsedItems<z.infer<typeof newReturn>>,
): Promise<Verdicts> {
  return inOrderTurns(database, tenantId, items, async (sql, batch) => {
    const orders = await readOrdersByKey(sql, tenantId, validItems(batch));
    const stored = await readReturns(sql, tenantId, validItems(batch));
    const added: (ReturnSnapshot & { account: string })[] = [];
    const reply = judgeEach(batch, (item) => {
      const order = orders.get(keyOf(item));
      if (!order) throw noSuchOrder(item);
      const { lineId, shippedQuantity } = lineNamed(order, item);
      const known = [...stored, ...added];
      const ofLine = known.filter((each) => keyOf(each) === keyOf(item) && each.lineId === lineId);
      if (ofLine.some((each) => each.returnId === item.returnId && each.quantity === item.quantity))
        return { status: "done", code: "repeated", detail: "It was entered before, so nothing changed." };
      if (known.some((each) => keyOfReturn(each) === keyOfReturn(item)))
        throw reject("differs", `Return ${item.returnId} was entered with another line or quantity.`);
      const out = Math.max(0, shippedQuantity - sumBy(ofLine, (each) => each.quantity));
      if (item.quantity > out)
        throw reject("not-shipped", `Line ${lineId} has ${out} that shipped and have not come back.`);
      added.push({ ...item, lineId });
      return { status: "done" };
    });
    for (const [account, returns] of Map.groupBy(added, (each) => each.account))
      await saveReturns(sql, { tenantId, account }, returns);
    return reply;
  });
}
