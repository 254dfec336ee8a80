import { allPages } from "@shelfsync/client";
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";

import { call, LIVE_MS } from "../api";
import { judged, type Order } from "./standing";

/** A long list is read less often: 2,000 orders every 13 seconds. */
const REFRESH_MS_PER_ORDER = 5;

/** By key, earliest deadline first. */
export type Orders = ReadonlyMap<string, Order>;

export async function readOrders(
  tenant: string,
  query: { account?: string; scan?: string },
): Promise<Orders> {
  const orders = await allPages((cursor) =>
    call("GET /tenants/:tenant/orders-to-ship", {
      params: { tenant },
      query: { ...query, cursor, limit: 1000 },
    }),
  );
  const nowMs = Date.now();
  return new Map(orders.map((order) => judged(order, nowMs)).map((order) => [order.key, order]));
}

/** All of them, so that the counts, the selection and the pick list reach beyond the page in sight. */
export function useOpenOrders(tenant: string): UseQueryResult<Orders> {
  return useQuery({
    queryKey: ["orders-to-ship", tenant],
    queryFn: () => readOrders(tenant, {}),
    refetchInterval: ({ state }) => LIVE_MS + (state.data?.size ?? 0) * REFRESH_MS_PER_ORDER,
  });
}

export const latest = (order: Order, orders: Orders): Order =>
  orders.get(order.key) ?? { ...order, standing: "closed", request: null };

/** While `view` stays the same, no row comes, goes or changes its place. Each still shows its newest state. */
export function useSteadyRows(live: readonly Order[], orders: Orders, view: string | null): readonly Order[] {
  const [held, setHeld] = useState({ view, rows: live });
  if (held.view !== view) setHeld({ view, rows: live });
  return view !== null && held.view === view ? held.rows.map((row) => latest(row, orders)) : live;
}
