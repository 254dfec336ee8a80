import {
  bulkReply,
  code,
  columnsOf,
  minor,
  pageOf,
  pageQuery,
  readPage,
  slug,
  type Sql,
} from "@shelfsync/catalog";
import { isApprovable } from "@shelfsync/domain";
import { approvePrices } from "@shelfsync/ledger";
import { describeIssues, inOneLine } from "@shelfsync/runtime";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { tenantFilter } from "../http/guard";
import { route } from "../http/route";

const hold = z.object({
  tenant: z.string(),
  account: z.string(),
  kind: z.string(),
  target: z.string(),
  sku: z.string(),
  value: z.int().describe("The units or minor units that are wanted"),
  currency: z.string().nullable(),
  status: z.string(),
  code: z.string(),
  message: z.string(),
  since: z.date(),
  heldAt: z.date().nullable().describe("When the breaker held it, for a release's `seenUpTo`"),
});
type Hold = z.infer<typeof hold>;

const approval = z.strictObject({
  account: slug,
  target: code,
  value: minor.describe("The price that was seen held"),
});
type Approval = z.infer<typeof approval>;
type Verdict = z.infer<typeof bulkReply>["verdicts"][number];

export const holdRoutes = [
  route("GET /holds", {
    summary: "List what the price guards, the breaker and the marketplaces' quarantines are holding",
    query: pageQuery.extend({
      tenant: slug.optional(),
      account: slug.optional(),
      sku: code.optional(),
      code: code.optional(),
    }),
    reply: pageOf(hold),
    handle: ({ database, caller, query: { limit, cursor, ...match } }) =>
      readPage(
        database,
        {
          from: "delivery.holds",
          schema: hold,
          match: { ...match, tenant: tenantFilter(caller, match.tenant) },
          order: ["tenant", "account", "kind", "target"],
        },
        { limit, cursor },
      ),
  }),
  route("POST /tenants/:tenant/holds/approve", {
    summary: "Let held prices go. One that has changed since it was seen stays held",
    body: bulkOf(approval),
    reply: bulkReply,
    handle: ({ database, params: { tenant }, body }) =>
      database.transaction(async (sql) => {
        const holds = await readPriceHolds(
          sql,
          tenant,
          body.flatMap(({ data }) => data ?? []),
        );
        const verdicts = body.map((item): Verdict =>
          item.success
            ? judge(item.data, holds.get(keyOf(item.data)))
            : { status: "rejected", code: "invalid", detail: inOneLine(describeIssues(item.error)) },
        );
        const approved = body.flatMap(({ data }, index) =>
          data && verdicts[index]?.status === "done" ? [data] : [],
        );
        await approvePrices(sql, tenant, approved);
        return { rejected: verdicts.length - approved.length, verdicts };
      }),
  }),
];

const keyOf = ({ account, target }: Approval): string => `${account}/${target}`;

function judge({ value }: Approval, held: Hold | undefined): Verdict {
  if (!held) return { status: "rejected", code: "not-held", detail: "No such price is held." };
  if (held.value !== value)
    return { status: "rejected", code: "changed", detail: "Another price is held there now." };
  return held.status !== "quarantined" && isApprovable(held.value, held.code)
    ? { status: "done" }
    : { status: "rejected", code: "not-approvable", detail: held.message };
}

async function readPriceHolds(
  sql: Sql,
  tenantId: string,
  approvals: readonly Approval[],
): Promise<Map<string, Hold>> {
  const holds = await sql.rows<Hold>(
    `SELECT ${columnsOf(hold)} FROM delivery.holds WHERE (kind, tenant_id) = ('price', $1) AND target = ANY($2)`,
    [tenantId, approvals.map(({ target }) => target)],
  );
  return new Map(holds.map((each) => [keyOf(each), each]));
}
