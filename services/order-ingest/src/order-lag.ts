import { readFeedLags, type Sql } from "@shelfsync/catalog";
import { MARKETPLACES_WITH_ORDERS } from "@shelfsync/registry";
import { observeGauges, worst } from "@shelfsync/runtime";

const USUAL_LAG_LIMIT_MS = 300_000;

/** Covers all accounts, so every replica reports the same figures. */
export function observeOrderLag(sql: Sql): void {
  const marketplaces = Object.keys(MARKETPLACES_WITH_ORDERS);
  observeGauges(
    {
      shelfsync_order_lag_seconds:
        "How far back orders may be unread, on the working account that is furthest behind.",
      shelfsync_order_lag_limit_seconds: "The order lag beyond which a marketplace's orders count as late.",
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
        shelfsync_order_lag_limit_seconds: Object.values(MARKETPLACES_WITH_ORDERS).map(
          ({ name, orderLagLimitMs = USUAL_LAG_LIMIT_MS }) => ({
            value: orderLagLimitMs / 1000,
            labels: { marketplace: name },
          }),
        ),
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
