import {
  code,
  judgeItems,
  minor,
  rejection,
  slug,
  validItems,
  type Database,
  type ParsedItems,
  type Verdict,
  type Verdicts,
} from "@shelfsync/catalog";
import { isApprovable } from "@shelfsync/domain";
import { approvePrices, readPriceHolds, type ListedHold } from "@shelfsync/ledger";
import { keyBy } from "es-toolkit";
import { z } from "zod";

export const approval = z.strictObject({
  account: slug,
  target: code,
  value: minor.describe("The price that was seen held"),
});
type Approval = z.infer<typeof approval>;

export function approveHolds(
  database: Database,
  tenantId: string,
  items: ParsedItems<Approval>,
): Promise<Verdicts> {
  return database.transaction(async (sql) => {
    const targets = validItems(items).map(({ target }) => target);
    const holds = keyBy(await readPriceHolds(sql, tenantId, targets), keyOf);
    const { reply, accepted } = judgeItems(items, (item) => judge(item, holds[keyOf(item)]));
    await approvePrices(sql, tenantId, accepted);
    return reply;
  });
}

const keyOf = ({ account, target }: Approval): string => `${account}/${target}`;

function judge({ value }: Approval, held: ListedHold | undefined): Verdict {
  if (!held) return rejection("not-held", "No such price is held.");
  if (held.value !== value) return rejection("changed", "Another price is held there now.");
  const mayGo = held.status !== "quarantined" && isApprovable(held.value, held.code);
  return mayGo ? { status: "done" } : rejection("not-approvable", held.message);
}
