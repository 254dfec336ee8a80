// G12: an address lives only in the dialog that shows it. So it is not read through the cache of queries.

import { useEffect, useState, type ReactNode } from "react";

import { call, type Reply } from "../api";
import { t } from "../language/text";
import { Notice } from "../ui/basics";
import { Printable } from "./print";
import type { Order } from "./standing";

export interface Fetched {
  readonly order: Order;
  readonly address?: Reply<"GET /tenants/:tenant/orders/:account/:orderId/address">;
  readonly failure?: string;
}

/** One by one, as each is a call to the marketplace. `orders` must be the same array at each render. */
export function useAddresses(tenant: string, orders: readonly Order[]): readonly Fetched[] {
  const [fetched, setFetched] = useState<readonly Fetched[]>([]);
  useEffect(() => {
    const closed = new AbortController();
    void (async () => {
      for (const order of orders) {
        const params = { tenant, account: order.account, orderId: order.orderId };
        const outcome = await call("GET /tenants/:tenant/orders/:account/:orderId/address", { params }).then(
          (address) => ({ address }),
          (error: unknown) => ({ failure: (error as Error).message }),
        );
        if (closed.signal.aborted) return;
        setFetched((before) => [...before, { order, ...outcome }]);
      }
    })();
    return () => closed.abort();
  }, [tenant, orders]);
  return fetched;
}

export function AddressSheet({
  fetched,
  wanted,
}: {
  fetched: readonly Fetched[];
  wanted: number;
}): ReactNode {
  if (fetched.length < wanted)
    return <progress aria-label={t("Fetching addresses")} value={fetched.length} max={wanted} />;
  const found = fetched.flatMap(({ order, address }) => (address ? { order, address } : []));
  return (
    <>
      {fetched.map(
        ({ order, failure }) =>
          failure && (
            <Notice key={order.key} tone="bad">
              {t("No address for {orderId}: {failure}", { orderId: order.orderId, failure })}
            </Notice>
          ),
      )}
      {found.length > 0 && (
        <Printable label={found.length > 1 ? t("Print the addresses") : t("Print the address")}>
          {found.map(({ order, address: { name, lines, phone, comment } }) => (
            <address key={order.key}>
              <small>
                {t("Order {orderId} on {account}", { orderId: order.orderId, account: order.account })}
              </small>
              {[name, ...lines, phone, comment].filter(Boolean).join("\n")}
            </address>
          ))}
        </Printable>
      )}
    </>
  );
}

export function Addresses({ tenant, orders }: { tenant: string; orders: readonly Order[] }): ReactNode {
  return (
    <div className="stack">
      <p className="quiet">{t("Shelfsync keeps no address. It records only that you were shown it.")}</p>
      <AddressSheet fetched={useAddresses(tenant, orders)} wanted={orders.length} />
    </div>
  );
}
