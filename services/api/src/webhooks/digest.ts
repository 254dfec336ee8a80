// A webhook's digest_day only rises, and commits with its message. So no restart or change of clocks sends a day twice.

import type { Sql } from "@shelfsync/catalog";
import { forEachSeller, type Context } from "@shelfsync/context";

import { readInbox } from "../operate/inbox";
import { queueMessages, type WebhookKey } from "./store";

const GROUPS_SHOWN = 20;

interface Due extends WebhookKey {
  readonly timeZone: string;
  /** Both as 2027-03-01. */
  readonly today: string;
  readonly yesterday: string;
}

export async function queueDigests({ database, settings, log, signal }: Context): Promise<void> {
  await forEachSeller(log, "queueing a digest", await readDueDigests(database), async (due) => {
    if (signal.aborted) return;
    const inbox = await readInbox(database, due.tenantId, settings.rankingRates);
    const data = {
      day: due.yesterday,
      timeZone: due.timeZone,
      sales: await readSales(database, due),
      inbox: {
        count: inbox.reduce((sum, { count }) => sum + count, 0),
        groups: inbox.slice(0, GROUPS_SHOWN),
      },
    };
    await database.transaction(async (sql) => {
      const claimed = await sql.rows(
        "UPDATE api.webhooks SET digest_day = $3 WHERE (tenant_id, id) = ($1, $2) AND digest_day < $3 RETURNING 1",
        [due.tenantId, due.id, due.today],
      );
      if (claimed.length > 0)
        await queueMessages(sql, due, [{ type: "digest.daily", timestamp: new Date(), data }]);
    });
  });
}

function readDueDigests(sql: Sql): Promise<Due[]> {
  return sql.rows<Due>(
    `SELECT w.tenant_id AS "tenantId", w.id, t.time_zone AS "timeZone",
       to_char(today, 'YYYY-MM-DD') AS today, to_char(today - 1, 'YYYY-MM-DD') AS yesterday
     FROM api.webhooks w JOIN catalog.tenants t ON t.id = w.tenant_id, api.digest_day(now(), t.time_zone, w.digest_hour) today
     WHERE 'digest' = ANY(w.events) AND w.digest_day < today`,
  );
}

/** What is still sold of yesterday's orders, so that neither a cancellation nor a split counts twice. */
function readSales(sql: Sql, { tenantId, timeZone, yesterday, today }: Due): Promise<object[]> {
  return sql.rows(
    `SELECT account, l.currency, count(DISTINCT order_id) AS orders, sum(sold) AS items,
       sum(sold * l.unit_price_minor)::bigint AS "amountMinor"
     FROM catalog.orders o JOIN catalog.order_lines l USING (tenant_id, account, order_id),
       LATERAL (SELECT l.open_quantity + l.shipped_quantity AS sold) s
     WHERE tenant_id = $1 AND o.status <> 'cancelled' AND sold > 0
       AND o.placed_at >= $3::timestamp AT TIME ZONE $2 AND o.placed_at < $4::timestamp AT TIME ZONE $2
     GROUP BY account, l.currency ORDER BY account, l.currency`,
    [tenantId, timeZone, yesterday, today],
  );
}
