import type { ReactNode } from "react";

import { call, useApi, type Item, type Seller } from "../api";
import { count, dateTime, plural, words } from "../format";
import { showReverted } from "../preview/undo";
import { hrefOf } from "../router";
import { Action } from "../ui/actions";
import { numeric, PagedTable, wide } from "../ui/table";

interface RevertProps {
  readonly tenant: string;
  readonly change: Item<"GET /tenants/:tenant/price-changes">;
  readonly label?: string;
}

export function Revert({ tenant, change: { change, rows, at }, label = "Revert" }: RevertProps): ReactNode {
  async function revert(): Promise<void> {
    showReverted([
      await call("POST /tenants/:tenant/price-changes/:change/revert", { params: { tenant, change } }),
    ]);
  }
  return (
    <Action
      ask={{
        title: "Revert this change?",
        yes: "Revert",
        danger: true,
        body: `The prices and rules in ${plural(rows, "row")} go back to what they were before ${dateTime(at)}, and live listings follow. Stock, and values edited since, stay as they are.`,
      }}
      run={revert}
    >
      {label}
    </Action>
  );
}

export function PriceChanges({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const changes = useApi("GET /tenants/:tenant/price-changes", { params: { tenant } });
  return (
    <PagedTable
      list={{ query: changes }}
      keyOf={({ change }) => change}
      empty="No price or price rule has been changed."
      columns={{
        When: ({ at }) => dateTime(at),
        What: wide((row) => (
          <>
            {words(row.tables)}{" "}
            <a
              href={hrefOf(["sellers", tenant, "history"], { change: row.change })}
              title="See what it changed"
            >
              {row.change}
            </a>
          </>
        )),
        Rows: numeric(({ rows }) => count(rows)),
        By: ({ actor }) => actor,
        Actions: (row) => <Revert tenant={tenant} change={row} />,
      }}
    />
  );
}
