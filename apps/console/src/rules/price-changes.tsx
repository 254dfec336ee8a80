import type { ReactNode } from "react";

import { call, useApi, type Seller } from "../api";
import { count, dateTime, money, plural, words } from "../format";
import { hrefOf } from "../router";
import { Action } from "../ui/actions";
import { Loaded, TwoLines } from "../ui/basics";
import { inform } from "../ui/overlays";
import { Table } from "../ui/table";

export function PriceChanges({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const changes = useApi("GET /tenants/:tenant/price-changes", { params: { tenant } });
  async function revert(change: string): Promise<undefined> {
    const { reverted, skipped, orders } = await call("POST /tenants/:tenant/price-changes/:change/revert", {
      params: { tenant, change },
    });
    inform(
      `${plural(reverted, "row")} reverted`,
      <>
        {skipped > 0 && <p>{plural(skipped, "row")} had been edited or reverted since, and stayed.</p>}
        <Table
          rows={orders}
          keyOf={(row) => orders.indexOf(row)}
          empty="No order for these listings has come in since the change."
          columns={[
            {
              head: "Order since the change",
              cell: (row) => <TwoLines under={row.account}>{row.order}</TwoLines>,
            },
            { head: "SKU", cell: (row) => `${row.quantity} × ${row.sku}` },
            { head: "Paid each", kind: "number", cell: (row) => money(row.unitPriceMinor, row.currency) },
          ]}
        />
      </>,
    );
  }
  return (
    <Loaded query={changes}>
      {({ items }) => (
        <Table
          rows={items}
          keyOf={({ change }) => change}
          empty="No price or price rule has been changed."
          columns={[
            { head: "When", cell: ({ at }) => dateTime(at) },
            {
              head: "What",
              kind: "wide",
              cell: (row) => (
                <>
                  {words(row.tables)}{" "}
                  <a
                    href={hrefOf(["sellers", tenant, "history"], { change: row.change })}
                    title="See what it changed"
                  >
                    {row.change}
                  </a>
                </>
              ),
            },
            { head: "Rows", kind: "number", cell: ({ rows }) => count(rows) },
            { head: "By", cell: ({ actor }) => actor },
            {
              head: "Actions",
              kind: "actions",
              cell: (row) => (
                <Action
                  ask={{
                    title: "Revert this change?",
                    yes: "Revert",
                    danger: true,
                    body: (
                      <p>
                        The prices and rules in {plural(row.rows, "row")} go back to what they were before{" "}
                        {dateTime(row.at)}, and live listings follow. Stock, and values edited since, stay as
                        they are.
                      </p>
                    ),
                  }}
                  run={() => revert(row.change)}
                >
                  Revert
                </Action>
              ),
            },
          ]}
        />
      )}
    </Loaded>
  );
}
