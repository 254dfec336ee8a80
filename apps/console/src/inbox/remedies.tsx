import type { ReactNode } from "react";

import { allDone, call, LIVE_MS, useApi, type Item } from "../api";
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

/** It releases what it counted when it asked. What the breaker holds after that stays held. */
export function Release({ group: { tenant, account, cause } }: { group: Group }): ReactNode {
  const kind = cause === "stock-mass-change" ? "stock" : "price";
  const input = { params: { tenant }, query: { account, kind } } as const;
  const held = useApi("GET /tenants/:tenant/holds/mass-changes", input, LIVE_MS).data?.items[0];
  if (!held) return null;
  const these = plural(held.targets, kind === "stock" ? "stock figure" : "price");
  return (
    <Action
      look="primary"
      ask={{
        title: `Release ${these}?`,
        yes: "Release all",
        danger: true,
        body: (
          <p>
            All that the breaker now holds on {account} is sent, including what is on other pages. Anything
            that it holds later stays held.
          </p>
        ),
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

export function Dismiss({
  group: { tenant, account, cause, code },
  items,
}: {
  group: Group;
  items: readonly InboxItem[];
}): ReactNode {
  const kind = cause === "unclear-order" ? "order" : "return";
  const these = plural(items.length, kind);
  const offered = DISMISSALS.filter(({ units }) => !units || (kind === "order" && code !== "unreadable"));
  return offered.map(({ units, label, effect }) => (
    <Action
      key={label}
      ask={{
        title: `Dismiss ${these}?`,
        yes: label,
        body: <p>Look in the marketplace's portal first. {effect}</p>,
      }}
      run={async () => {
        const body = { items: items.map(({ ref }) => ({ account, kind, id: ref, units }) as const) };
        allDone(await call("POST /tenants/:tenant/orders/dismiss", { params: { tenant }, body }));
        return `${these} dismissed.`;
      }}
    >
      {label}
    </Action>
  ));
}
