import { readAccount, type AccountKey, type Sql } from "@shelfsync/catalog";
import { jobAlarm, jobState, readJob, startJob } from "@shelfsync/onboarding";
import type { z } from "zod";

import { route } from "../http/route";
import { keyOf, requireConnected } from "../onboarding/accounts";
import { report, type Report } from "./report";

const doctor = jobState.extend({ report: report.nullable().describe("Of the last run that finished") });

async function readDoctor(sql: Sql, key: AccountKey): Promise<z.infer<typeof doctor>> {
  // In this order, so that a run that is done never comes with the report of the one before.
  const job = await readJob(sql, key, "doctor");
  const [last] = await sql.rows<{ report: Report }>(
    "SELECT report FROM api.doctor_reports WHERE (tenant_id, account) = ($1, $2)",
    [key.tenantId, key.account],
  );
  return { ...job, report: last?.report ?? null };
}

export const doctorRoutes = [
  route("POST /tenants/:tenant/accounts/:account/doctor", {
    summary: "Start trying every read that Shelfsync relies on. It changes nothing at the marketplace",
    reply: doctor,
    async handle({ database, params }) {
      await requireConnected(database, params);
      await startJob(database, keyOf(params), "doctor");
      jobAlarm.ring();
      return readDoctor(database, keyOf(params));
    },
  }),
  route("GET /tenants/:tenant/accounts/:account/doctor", {
    summary: "Show whether the doctor is running, and its last report",
    reply: doctor,
    async handle({ database, params }) {
      await readAccount(database, params);
      return readDoctor(database, keyOf(params));
    },
  }),
];
