import { bulkReply, flag, pageOf, pageQuery, readPage, slug, writeBulk, type Sql } from "@shelfsync/catalog";
import { z } from "zod";

import { bulkOf } from "../http/bulk-body";
import { route } from "../http/route";
import { keyOf, vendorId, verdictsOf, type Verdict } from "./verdicts";

export const returned = z.object({
  account: z.string(),
  returnId: z.string(),
  orderId: z.string(),
  lineId: z.string(),
  sku: z.string().nullable(),
  quantity: z.int(),
  receivedAt: z.date(),
  sellable: z.boolean().nullable().describe("Null until someone has looked at the goods"),
  restocked: z.boolean(),
});

export const RETURNS = `(
  SELECT r.*, l.sku FROM catalog.returns r LEFT JOIN catalog.order_lines l USING (tenant_id, account, order_id, line_id))`;

const inspection = z.strictObject({ account: slug, returnId: vendorId, sellable: z.boolean() });
type Inspection = z.infer<typeof inspection>;

export const returnRoutes = [
  route("GET /tenants/:tenant/returns", {
    summary: "List returns, newest first",
    query: pageQuery.extend({
      account: slug.optional(),
      inspected: flag.optional().describe("Someone has said whether it is sellable"),
    }),
    reply: pageOf(returned),
    handle: ({ database, params, query }) =>
      readPage(
        database,
        {
          from: RETURNS,
          schema: returned,
          match: { ...params, account: query.account },
          where: [["(sellable IS NOT NULL) = ?", query.inspected]],
          order: ["receivedAt", "account", "returnId"],
          descending: true,
        },
        query,
      ),
  }),
  route("POST /tenants/:tenant/returns/inspect", {
    summary: "Say whether returns are sellable. Those that are go back into stock, which cannot be undone",
    body: bulkOf(inspection),
    reply: bulkReply,
    async handle({ database, params: { tenant }, body }) {
      const { verdicts } = await writeBulk(database, body, ["account", "returnId"], (sql, items) =>
        saveInspections(sql, tenant, items),
      );
      const states = await readStates(
        database,
        tenant,
        body.flatMap(({ data }) => data ?? []),
      );
      return verdictsOf(body, (item, index) => {
        const verdict = verdicts[index];
        return verdict?.status === "rejected"
          ? verdict
          : describe(item, states.get(keyOf(item.account, item.returnId)));
      });
    },
  }),
];

type State = Pick<z.infer<typeof returned>, "sellable" | "restocked"> & {
  readonly notAdded: keyof typeof NOT_ADDED | null;
};

const NOT_ADDED = {
  "already-counted":
    "No stock was added: the shelf was counted after this return was reported, so the count is taken to include it. If it does not, count again.",
  "no-figure": "No stock was added: the warehouse has no figure for this product. Count it.",
};

function describe({ returnId, sellable }: Inspection, state: State | undefined): Verdict {
  // One that is still uninspected came in after the write.
  if (!state || state.sellable === null)
    return { status: "rejected", code: "not-found", detail: `There is no return ${returnId}.` };
  if (state.notAdded) return { status: "done", code: state.notAdded, detail: NOT_ADDED[state.notAdded] };
  if (!sellable || state.restocked) return { status: "done" };
  return {
    status: "done",
    code: "not-restocked",
    detail: "No stock was added: Shelfsync has taken no such units out of a count that it keeps.",
  };
}

async function saveInspections(sql: Sql, tenantId: string, items: readonly Inspection[]): Promise<void> {
  await sql.rows(
    `UPDATE catalog.returns r SET sellable = n.sellable
     FROM jsonb_to_recordset($2) AS n(account text, "returnId" text, sellable boolean)
     WHERE (r.tenant_id, r.account, r.return_id) = ($1, n.account, n."returnId") AND r.sellable IS DISTINCT FROM n.sellable`,
    [tenantId, JSON.stringify(items)],
  );
}

async function readStates(
  sql: Sql,
  tenantId: string,
  items: readonly Inspection[],
): Promise<Map<string, State>> {
  const rows = await sql.rows<State & { account: string; id: string }>(
    `SELECT account, return_id AS id, sellable, restocked, not_added AS "notAdded" FROM catalog.returns
     WHERE tenant_id = $1 AND account = ANY($2) AND return_id = ANY($3)`,
    [tenantId, [...new Set(items.map(({ account }) => account))], items.map(({ returnId }) => returnId)],
  );
  return new Map(rows.map((row) => [keyOf(row.account, row.id), row]));
}
