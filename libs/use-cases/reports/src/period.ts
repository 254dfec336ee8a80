import { epochMs, type Sql } from "@shelfsync/catalog";
import { found, Refusal } from "@shelfsync/runtime";
import { z } from "zod";

export const DAY_MS = 86_400_000;
const [USUAL_DAYS, MOST_DAYS] = [30, 366];

export const periodQuery = z.strictObject({
  from: z.iso
    .date()
    .optional()
    .describe(`The first day, in the seller's time zone. By default the period has ${USUAL_DAYS} days`),
  to: z.iso
    .date()
    .optional()
    .describe(`The last day, today by default. A period has at most ${MOST_DAYS} days`),
});

export const days = z.object({ from: z.iso.date(), to: z.iso.date() });
export type Days = z.infer<typeof days>;

/** The period as one seller's clocks have it. */
export interface SellerPeriod extends Days {
  readonly tenant: string;
  readonly timeZone: string;
  readonly startsAt: Date;
  /** The first moment after it. */
  readonly endsAt: Date;
  readonly nowMs: number;
}

/** Around midnight, sellers differ in what today is. The days that it gives span them all. */
export async function readPeriods(
  sql: Sql,
  tenantId: string | null,
  asked: Partial<Days>,
): Promise<{ days: Days; sellers: SellerPeriod[] }> {
  // An empty fleet has its period in UTC.
  const periods = await sql.rows<SellerPeriod>(
    `SELECT coalesce(t.id, '') AS tenant, zone AS "timeZone", to_char(first, 'YYYY-MM-DD') AS from, to_char(last, 'YYYY-MM-DD') AS to,
       first::timestamp AT TIME ZONE zone AS "startsAt", (last + 1)::timestamp AT TIME ZONE zone AS "endsAt", ${epochMs("now()")} AS "nowMs"
     FROM (SELECT) one LEFT JOIN catalog.tenants t ON $1::text IS NULL OR t.id = $1, coalesce(t.time_zone, 'UTC') zone,
       coalesce($3::date, (now() AT TIME ZONE zone)::date) last, coalesce($2::date, last - ${USUAL_DAYS - 1}) first
     ORDER BY t.id`,
    [tenantId, asked.from, asked.to],
  );
  const sellers = periods.filter(({ tenant }) => tenant !== "");
  if (tenantId !== null) found(sellers[0], `tenant ${tenantId}`);
  const from = periods.map((period) => period.from).reduce((a, b) => (a < b ? a : b));
  const to = periods.map((period) => period.to).reduce((a, b) => (a > b ? a : b));
  const length = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  if (length < 1)
    throw new Refusal(
      "invalid",
      "invalid-period",
      `The period would start on ${from}, after its last day, ${to}.`,
    );
  if (length > MOST_DAYS)
    throw new Refusal(
      "invalid",
      "period-too-long",
      `From ${from} to ${to} is ${length} days. A report covers at most ${MOST_DAYS}.`,
    );
  return { days: { from, to }, sellers };
}
