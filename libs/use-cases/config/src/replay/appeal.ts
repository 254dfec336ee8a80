import type { AccountOrders } from "@shelfsync/domain";

import type { HourOfOrders } from "./queries";

/** As many as the bridge counts. */
const LATEST_ORDERS = 1000;

/** Where the seller's buyers were at each time, from whole hours before it. */
export function accountOrdersFrom(hours: readonly HourOfOrders[]): AccountOrders {
  const latest = new Map<string, number>();
  const standings: ReadonlyMap<string, number>[] = [];
  const hourOf = (atMs: number): number => Math.floor((atMs - (hours[0]?.endMs ?? 0)) / 3_600_000);
  let [oldest, total] = [0, 0];
  const count = ({ account, orders }: HourOfOrders, sign: 1 | -1): void => {
    latest.set(account, (latest.get(account) ?? 0) + sign * orders);
    total += sign * orders;
  };
  for (const [endMs, ofHour] of Map.groupBy(hours, (hour) => hour.endMs)) {
    for (const hour of ofHour) count(hour, 1);
    for (let old = hours[oldest]; old && old.endMs < endMs && total > LATEST_ORDERS; old = hours[++oldest])
      count(old, -1);
    while (standings.length < hourOf(endMs)) standings.push(standings.at(-1) ?? new Map());
    standings.push(new Map(latest));
  }
  return (account, nowMs) => standings[Math.min(hourOf(nowMs), standings.length - 1)]?.get(account) ?? 0;
}
