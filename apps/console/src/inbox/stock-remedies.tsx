import type { ReactNode } from "react";

import { allDone, call } from "../api";
import { plural } from "../format";
import { Action } from "../ui/actions";

/** Without `skus` it is for every listing of the account that has no figure. */
export function AcceptZeros({
  tenant,
  account,
  skus,
}: {
  tenant: string;
  account: string;
  skus?: string[];
}): ReactNode {
  const these = skus
    ? plural(new Set(skus).size, "product")
    : `every product on ${account} that has no figure`;
  return (
    <Action
      ask={{
        title: `Set ${these} to zero?`,
        yes: "Accept the zeros",
        danger: true,
        body: (
          <p>
            They count as sold out until a figure comes, on every live account that the same warehouses feed.
          </p>
        ),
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

export function KeepOffSale({ tenant, warehouse }: { tenant: string; warehouse: string }): ReactNode {
  return (
    <Action
      run={async () => {
        const body = { items: [{ id: warehouse, keptOffSale: true }] };
        allDone(await call("PATCH /tenants/:tenant/warehouses", { params: { tenant }, body }));
        return `${warehouse} is kept off sale.`;
      }}
    >
      Keep it off sale
    </Action>
  );
}
