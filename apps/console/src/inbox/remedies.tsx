import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, writeAll, type Item } from "../api";
import { money } from "../format";
import { t } from "../language/text";
import { Action } from "../ui/actions";
import { TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";

export type Group = Pick<Item<"GET /inbox">, "tenant" | "account" | "cause" | "code">;

interface Ticked {
  readonly group: Group;
  readonly items: readonly Item<"GET /tenants/:tenant/inbox">[];
}

export const isRetryable = (cause: string): boolean => /^(stock|price|content)-failing$/.test(cause);

export const RETRYING = { oneOf: ["stock", "prices", "content"] } as const;

export function Retry({ groups }: { groups: readonly Group[] }): ReactNode {
  return (
    <Action
      needs={RETRYING}
      variant="primary"
      run={async () => {
        let writes = 0;
        for (const { tenant, account, code } of groups) {
          const body = { account, code: code || undefined };
          writes += (await call("POST /tenants/:tenant/retry", { params: { tenant }, body })).targets;
        }
        return writes > 0
          ? t("Trying {n, plural, one {# write} other {# writes}} again.", { n: writes })
          : t("They are being tried already.");
      }}
    >
      {t("Retry now")}
    </Action>
  );
}

/** It releases what it counted when it asked. What the breaker holds after that stays held. */
export function Release({ group: { tenant, account, cause } }: { group: Group }): ReactNode {
  const kind = cause === "stock-mass-change" ? "stock" : "price";
  const input = { params: { tenant }, query: { account, kind } } as const;
  const held = useApi("GET /tenants/:tenant/holds/mass-changes", input, LIVE_MS).data?.items[0];
  if (!held) return null;
  const n = held.targets;
  return (
    <Action
      needs="approve"
      variant="primary"
      ask={{
        title:
          kind === "stock"
            ? t("Release {n, plural, one {# stock figure} other {# stock figures}}?", { n })
            : t("Release {n, plural, one {# price} other {# prices}}?", { n }),
        yes: t("Release all"),
        danger: true,
        body: t(
          "All that the breaker now holds on {account} is sent, including what is on other pages. Anything that it holds later stays held.",
          { account },
        ),
      }}
      run={async () => {
        const { items, stillHeld } = await call("POST /tenants/:tenant/holds/release", {
          params: { tenant },
          body: { account, kind, seenUpTo: held.heldAt },
        });
        const released = t("{n, plural, one {# value} other {# values}} released.", {
          n: items[0]?.targets ?? 0,
        });
        return stillHeld[0]
          ? `${released} ${t("Still held, as they came later: {n}.", { n: stillHeld[0].targets })}`
          : released;
      }}
    >
      {t("Release all")}
    </Action>
  );
}

/** It approves the amounts that it showed. The API refuses one that has changed since. */
export function Approve({ group: { tenant, account }, items }: Ticked): ReactNode {
  const n = items.length;
  return (
    <Action
      needs="approve"
      variant="primary"
      ask={{
        title: t("Send {n, plural, one {# price} other {# prices}} to {account}?", { n, account }),
        yes: t("Approve {n, plural, one {# price} other {# prices}}", { n }),
        body: (
          <Table
            rows={items}
            columns={{
              [t("SKU")]: wide((row) => <TwoLines under={row.message}>{row.sku}</TwoLines>),
              [t("Will sell for")]: numeric((row) => <strong>{money(row.value, row.currency)}</strong>),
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
        return t("{n, plural, one {# price} other {# prices}} approved.", { n });
      }}
    >
      {t("Approve")}
    </Action>
  );
}

const DISMISSALS = [
  {
    units: undefined,
    label: t("Dismiss // as dealt with"),
    effect: t(
      "No stock moves, and any raise that was held back is sent. If units were sold and are not reserved, lower the count first.",
    ),
  },
  {
    units: "never-left",
    label: t("Cancelled, never left"),
    effect: t("Each order ends, and its reserved units go back on sale."),
  },
  {
    units: "left",
    label: t("Cancelled after leaving"),
    effect: t("Each order ends, and its reserved units come off the shelf."),
  },
] as const;

export function Dismiss({ group: { tenant, account, cause, code }, items }: Ticked): ReactNode {
  const kind = cause === "unclear-order" ? "order" : "return";
  const n = items.length;
  const offered = DISMISSALS.filter(({ units }) => !units || (kind === "order" && code !== "unreadable"));
  return offered.map(({ units, label, effect }) => (
    <Action
      key={label}
      needs="orders"
      ask={{
        title:
          kind === "order"
            ? t("Dismiss {n, plural, one {# order} other {# orders}}?", { n })
            : t("Dismiss {n, plural, one {# return} other {# returns}}?", { n }),
        yes: label,
        body: t("Look in the marketplace's portal first. {effect}", { effect }),
      }}
      run={async () => {
        const dismissals = items.map(({ ref }) => ({ account, kind, id: ref, units }) as const);
        await writeAll("POST /tenants/:tenant/orders/dismiss", { tenant }, dismissals);
        return kind === "order"
          ? t("{n, plural, one {# order} other {# orders}} dismissed.", { n })
          : t("{n, plural, one {# return} other {# returns}} dismissed.", { n });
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
  return (
    <Action
      needs="stock"
      ask={{
        title: skus
          ? t("Set {n, plural, one {# product} other {# products}} to zero?", { n: new Set(skus).size })
          : t("Set every product on {account} that has no figure to zero?", { account }),
        yes: t("Accept the zeros"),
        danger: true,
        body: t(
          "They count as sold out until a figure comes, on every live account that the same warehouses feed.",
        ),
      }}
      run={async () => {
        const { products } = await call("POST /tenants/:tenant/stock/accept-zeros", {
          params: { tenant },
          body: { account, skus },
        });
        return t("{n, plural, one {# product} other {# products}} set to zero.", { n: products });
      }}
    >
      {skus ? t("Accept zero") : t("Accept all zeros")}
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
        return t("{warehouse} is kept off sale.", { warehouse });
      }}
    >
      {t("Keep it off sale")}
    </Action>
  );
}
