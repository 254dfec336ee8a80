import { readFeedLags, type Sql } from "@shelfsync/catalog";
import { observeGauges, worst } from "@shelfsync/runtime";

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
