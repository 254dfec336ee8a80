import type { ReactNode } from "react";

import { allDone, call, type Item } from "../api";
import { money, plural } from "../format";
import { Action } from "../ui/actions";
import { TwoLines } from "../ui/basics";
import { Table } from "../ui/table";

export type Group = Pick<Item<"GET /inbox">, "tenant" | "account" | "cause" | "code">;
export type InboxItem = Item<"GET /tenants/:tenant/inbox">;

export const isRetryable = (cause: string): boolean => /^(stock|price|content)-failing$/.test(cause);

export function Retry({ groups }: { groups: readonly Group[] }): ReactNode {
  return (
    <Action
      look="primary"
      run={async () => {
        let writes = 0;
        for (const { tenant, account, code } of groups)
          writes += (
            await call("POST /tenants/:tenant/retry", {
              params: { tenant },
              body: { account, code: code || undefined },
            })
          ).targets;
        return writes > 0 ? `Trying ${plural(writes, "write")} again.` : "They are being tried already.";
      }}
    >
      Retry now
    </Action>
  );
}

export function Release({ group: { tenant, account, cause } }: { group: Group }): ReactNode {
  const kind = cause === "stock-mass-change" ? "stock" : "price";
  return (
    <Action
      look="primary"
      ask={{
        title: "Release the whole change?",
        yes: "Release all",
        danger: true,
        body: (
          <p>
            Every {kind === "stock" ? "zero" : "price"} that the breaker holds on {account} is sent, including
            those on other pages and any that follow within 30 seconds.
          </p>
        ),
      }}
      run={async () => {
        const { items } = await call("POST /tenants/:tenant/holds/release", {
          params: { tenant },
          body: { account, kind },
        });
        return `${plural(
          items.reduce((sum, { targets }) => sum + targets, 0),
          "value",
        )} released.`;
      }}
    >
      Release all
    </Action>
  );
}

/** It approves the amounts that it showed. The API refuses one that has changed since. */
export function Approve({
  group: { tenant, account },
  items,
}: {
  group: Group;
  items: readonly InboxItem[];
}): ReactNode {
  const prices = plural(items.length, "price");
  return (
    <Action
      look="primary"
      ask={{
        title: `Send ${prices} to ${account}?`,
        yes: `Approve ${prices}`,
        body: (
          <Table
            rows={items}
            keyOf={({ ref }) => ref}
            empty=""
            columns={[
              {
                head: "SKU",
                kind: "wide",
                cell: (row) => <TwoLines under={row.message}>{row.sku}</TwoLines>,
              },
              {
                head: "Will sell for",
                kind: "number",
                cell: (row) => <strong>{money(row.value, row.currency)}</strong>,
              },
            ]}
          />
        ),
      }}
      run={async () => {
        const approvals = items.map(({ ref, value }) => ({
          account,
          target: ref.slice("price/".length),
          value: value ?? 0,
        }));
        allDone(
          await call("POST /tenants/:tenant/holds/approve", {
            params: { tenant },
            body: { items: approvals },
          }),
        );
        return `${prices} approved.`;
      }}
    >
      Approve
    </Action>
  );
}

export function Dismiss({
  group: { tenant, account, cause },
  items,
}: {
  group: Group;
  items: readonly InboxItem[];
}): ReactNode {
  const kind = cause === "unclear-order" ? "order" : "return";
  const these = plural(items.length, kind);
  return (
    <Action
      look="primary"
      ask={{
        title: `Dismiss ${these}?`,
        yes: "Dismiss",
        body: (
          <p>
            Look in the marketplace's portal first. Dismissing moves no stock, and any raise that was held
            back is then sent. If units were sold and are not reserved, lower the count before you dismiss.
          </p>
        ),
      }}
      run={async () => {
        const body = { items: items.map(({ ref }) => ({ account, kind, id: ref }) as const) };
        allDone(await call("POST /tenants/:tenant/orders/dismiss", { params: { tenant }, body }));
        return `${these} dismissed.`;
      }}
    >
      Dismiss
    </Action>
  );
}
