import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, writeAll, type Item } from "../api";
import { money, plural } from "../format";
import { Action } from "../ui/actions";
import { TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";

export type Group = Pick<Item<"GET /inbox">, "tenant" | "account" | "cause" | "code">;

interface Ticked {
  readonly group: Group;
  readonly items: readonly Item<"GET /tenants/:tenant/inbox">[];
}

export const isRetryable = (cause: string): boolean => /^(stock|price|content)-failing$/.test(cause);

export function Retry({ groups }: { groups: readonly Group[] }): ReactNode {
  return (
    <Action
      variant="primary"
      run={async () => {
        let writes = 0;
        for (const { tenant, account, code } of groups) {
          const body = { account, code: code || undefined };
          writes += (await call("POST /tenants/:tenant/retry", { params: { tenant }, body })).targets;
        }
        return writes > 0 ? `Trying ${plural(writes, "write")} again.` : "They are being tried already.";
      }}
    >
      Retry now
    </Action>
  );
}

/** It releases what it counted when it asked. What the breaker holds after that stays held. */
export function Release({ group: { tenant, account, cause } }: { group: Group }): ReactNode {
  const kind = cause === "stock-mass-change" ? "stock" : "price";
  const input = { params: { tenant }, query: { account, kind } } as const;
  const held = useApi("GET /tenants/:tenant/holds/mass-changes", input, LIVE_MS).data?.items[0];
  if (!held) return null;
  const these = plural(held.targets, kind === "stock" ? "stock figure" : "price");
  return (
    <Action
      variant="primary"
      ask={{
        title: `Release ${these}?`,
        yes: "Release all",
        danger: true,
        body: `All that the breaker now holds on ${account} is sent, including what is on other pages. Anything that it holds later stays held.`,
      }}
      run={async () => {
        const { items, stillHeld } = await call("POST /tenants/:tenant/holds/release", {
          params: { tenant },
          body: { account, kind, seenUpTo: held.heldAt },
        });
        const later = stillHeld[0] ? ` Still held, as they came later: ${stillHeld[0].targets}.` : "";
        return `${plural(items[0]?.targets ?? 0, "value")} released.${later}`;
      }}
    >
      Release all
    </Action>
  );
}

/** It approves the amounts that it showed. The API refuses one that has changed since. */
export function Approve({ group: { tenant, account }, items }: Ticked): ReactNode {
  const prices = plural(items.length, "price");
  return (
    <Action
      variant="primary"
      ask={{
        title: `Send ${prices} to ${account}?`,
        yes: `Approve ${prices}`,
        body: (
          <Table
            rows={items}
            columns={{
              SKU: wide((row) => <TwoLines under={row.message}>{row.sku}</TwoLines>),
              "Will sell for": numeric((row) => <strong>{money(row.value, row.currency)}</strong>),
            }}
          />
        ),
      }}
      run={async () => {
        const approvals = items.map(({ ref, value }) => ({
          account,
          target: ref.slice("price/".length),
          value: value ?? 0,
        }));
        await writeAll("POST /tenants/:tenant/holds/approve", { tenant }, approvals);
        return `${prices} approved.`;
      }}
    >
      Approve
    </Action>
  );
}

const DISMISSALS = [
  {
    units: undefined,
    label: "Dismiss",
    effect:
      "No stock moves, and any raise that was held back is sent. If units were sold and are not reserved, lower the count first.",
  },
  {
    units: "never-left",
    label: "Cancelled, never left",
    effect: "Each order ends, and its reserved units go back on sale.",
  },
  {
    units: "left",
    label: "Cancelled after leaving",
    effect: "Each order ends, and its reserved units come off the shelf.",
  },
] as const;

export function Dismiss({ group: { tenant, account, cause, code }, items }: Ticked): ReactNode {
  const kind = cause === "unclear-order" ? "order" : "return";
  const these = plural(items.length, kind);
  const offered = DISMISSALS.filter(({ units }) => !units || (kind === "order" && code !== "unreadable"));
  return offered.map(({ units, label, effect }) => (
    <Action
      key={label}
      ask={{
        title: `Dismiss ${these}?`,
        yes: label,
        body: `Look in the marketplace's portal first. ${effect}`,
      }}
      run={async () => {
        const dismissals = items.map(({ ref }) => ({ account, kind, id: ref, units }) as const);
        await writeAll("POST /tenants/:tenant/orders/dismiss", { tenant }, dismissals);
        return `${these} dismissed.`;
      }}
    >
      {label}
    </Action>
  ));
}

/** Without `items` it is for every listing of the account that has no figure. */
export function AcceptZeros({
  group: { tenant, account },
  items,
}: Partial<Ticked> & { group: Group }): ReactNode {
  const skus = items?.flatMap(({ sku }) => sku ?? []);
  const these = skus
    ? plural(new Set(skus).size, "product")
    : `every product on ${account} that has no figure`;
  return (
    <Action
      ask={{
        title: `Set ${these} to zero?`,
        yes: "Accept the zeros",
        danger: true,
        body: "They count as sold out until a figure comes, on every live account that the same warehouses feed.",
      }}
      run={async () => {
        const { products } = await call("POST /tenants/:tenant/stock/accept-zeros", {
          params: { tenant },
          body: { account, skus },
        });
        return `${plural(products, "product")} set to zero.`;
      }}
    >
      {skus ? "Accept zero" : "Accept all zeros"}
    </Action>
  );
}

export function KeepOffSale({ group: { tenant, code: warehouse } }: { group: Group }): ReactNode {
  return (
    <Action
      run={async () => {
        await writeAll("PATCH /tenants/:tenant/warehouses", { tenant }, [
          { id: warehouse, keptOffSale: true },
        ]);
        return `${warehouse} is kept off sale.`;
      }}
    >
      Keep it off sale
    </Action>
  );
}
