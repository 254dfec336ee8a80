import type { Sql } from "@shelfsync/catalog";
import { observeGauges, worst } from "@shelfsync/runtime";

interface FeedLag {
  readonly tenant: string;
  readonly account: string;
  readonly marketplace: string;
  readonly seconds: number;
  /** The account needs a person, which has an alert of its own. */
  readonly broken: boolean;
}

/** Covers all accounts, so every replica reports the same figures. */
export function observeOrderLag(sql: Sql, marketplaces: readonly string[]): void {
  observeGauges(
    {
      shelfsync_order_lag_seconds:
        "How far back orders may be unread, on the working account that is furthest behind.",
      shelfsync_worst_order_lag_seconds:
        "How far back orders may be unread on the ten accounts that are furthest behind, working or not.",
    },
    async () => {
      const lags = await readFeedLags(sql, marketplaces);
      return {
        shelfsync_order_lag_seconds: marketplaces.map((marketplace) => ({
          value: Math.max(
            0,
            ...lags.filter((lag) => lag.marketplace === marketplace && !lag.broken).map((lag) => lag.seconds),
          ),
          labels: { marketplace },
        })),
        shelfsync_worst_order_lag_seconds: worst(
          lags.map(({ seconds, tenant, account, marketplace }) => ({
            value: seconds,
            labels: { tenant, account, marketplace },
          })),
        ),
      };
    },
  );
}

// An account that has never been read to the end counts from its first page, or else from its first failure.
function readFeedLags(sql: Sql, marketplaces: readonly string[]): Promise<FeedLag[]> {
  return sql.rows<FeedLag>(
    `SELECT a.tenant_id AS tenant, a.id AS account, a.marketplace, coalesce(fault.broken, false) AS broken,
       extract(epoch FROM now() - coalesce(f.covered_until, f.connected_at, fault.since, now()))::float8 AS seconds
     FROM catalog.accounts a
     JOIN catalog.account_credentials c ON (c.tenant_id, c.account) = (a.tenant_id, a.id)
     LEFT JOIN catalog.order_feeds f ON (f.tenant_id, f.account) = (a.tenant_id, a.id)
     LEFT JOIN (
       SELECT tenant_id, account, min(since) AS since, bool_or(kind = 'account') AS broken FROM delivery.account_faults
       WHERE activity IN ('orders', 'order-ingest') GROUP BY tenant_id, account
     ) fault ON (fault.tenant_id, fault.account) = (a.tenant_id, a.id)
     WHERE a.marketplace = ANY($1)`,
    [marketplaces],
  );
}
