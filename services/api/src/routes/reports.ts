import { slug } from "@shelfsync/catalog";
import { limitQuery, REPORTS, type Report } from "@shelfsync/reports";
import { z } from "zod";

import { tenantFilter } from "../http/guard";
import { Download, route, type Route } from "../http/route";

const SCOPES = [
  { path: "/tenants/:tenant", fields: {}, of: "" },
  { path: "", fields: { tenant: slug.optional() }, of: ", for every seller that the key sees," },
] as const;

type Asked = { tenant?: string; limit: number };

function routesOf(name: string, report: Report): Route[] {
  return SCOPES.flatMap(({ path, fields, of }) => [
    route(`GET ${path}/reports/${name}`, {
      summary: `Report${of} ${report.summary}`,
      needs: "reports",
      isLong: true,
      query: report.query.extend({ ...fields, ...limitQuery }),
      reply: report.reply,
      handle(call) {
        const { tenant, limit, ...asked } = { ...call.query, ...call.params } as Asked;
        return report.read(call, tenantFilter(call.caller, tenant), asked, limit);
      },
    }),
    route(`GET ${path}/reports/${name}.csv`, {
      summary: `The ${name} report${of} as a file, with all of its rows`,
      needs: "reports",
      isLong: true,
      query: report.csvQuery.extend(fields),
      reply: z.instanceof(Download),
      produces: "text/csv; charset=utf-8",
      async handle(call) {
        const { tenant, ...asked } = { ...call.query, ...call.params } as Partial<Asked>;
        return new Download(await report.csv(call, tenantFilter(call.caller, tenant), asked), `${name}.csv`);
      },
    }),
  ]);
}

export const reportRoutes = Object.entries(REPORTS).flatMap(([name, report]) => routesOf(name, report));
