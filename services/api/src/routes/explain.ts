import { code, historyList, instant } from "@shelfsync/catalog";
import { seesCosts } from "@shelfsync/context";
import { explainSku, explanation } from "@shelfsync/explain";
import { auditList, MAX_TIMELINE_POINTS, readTimeline, timelinePoint } from "@shelfsync/ledger";
import { isPlainObject, omit } from "es-toolkit";
import { z } from "zod";

import { route } from "../http/route";

const withoutCost = (row: unknown): unknown => (isPlainObject(row) ? omit(row, ["cost_minor"]) : row);

export const explainRoutes = [
  route("GET /tenants/:tenant/explain", {
    summary:
      "Follow a SKU from what is on hand to what each marketplace shows, and say what each value waits for",
    needs: "any-key",
    query: z.strictObject({ sku: code }),
    reply: explanation,
    async handle({ database, caller, params, query }) {
      const explained = await explainSku(database, { tenantId: params.tenant, ...query });
      return seesCosts(caller) ? explained : { ...explained, costMinor: null };
    },
  }),
  route("GET /tenants/:tenant/history", {
    summary: "List changes to the catalog and who made them, newest first",
    needs: "any-key",
    query: historyList.query,
    reply: historyList.reply,
    async handle({ database, caller, params, query }) {
      const page = await historyList.read(database, params.tenant, query);
      if (seesCosts(caller)) return page;
      const items = page.items.map((item) => ({
        ...item,
        oldRow: withoutCost(item.oldRow),
        newRow: withoutCost(item.newRow),
      }));
      return { ...page, items };
    },
  }),
  route("GET /tenants/:tenant/audit", {
    summary: "List what was sent, held and found to drift, with the marketplaces' verdicts, newest first",
    needs: "any-key",
    query: auditList.query,
    reply: auditList.reply,
    handle: ({ database, params, query }) => auditList.read(database, params.tenant, query),
  }),
  route("GET /tenants/:tenant/timeline", {
    summary: `Show how a SKU's stock and prices moved: up to the latest ${MAX_TIMELINE_POINTS} steps, and each series' step before them`,
    needs: "any-key",
    query: z.strictObject({ sku: code, from: instant }),
    reply: z.object({ items: z.array(timelinePoint) }),
    handle: async ({ database, params, query }) => ({
      items: await readTimeline(database, params.tenant, query),
    }),
  }),
];
