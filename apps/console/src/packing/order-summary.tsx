import type { ReactNode } from "react";

import { t } from "../language/text";
import { Badge, TwoLines } from "../ui/basics";
import { Table, wide } from "../ui/table";
import { Picks, STANDINGS } from "./rows";
import { isToPack, type Order } from "./standing";

/** Names what a dialog is about, since the selection may reach beyond the rows in sight. */
export function OrderSummary({ orders }: { orders: readonly Order[] }): ReactNode {
  return (
    <div className="wide">
      <Table
        rows={orders}
        columns={{
          [t("Order")]: (order) => <TwoLines under={order.account}>{order.orderId}</TwoLines>,
          [t("Items")]: wide((order) => (
            <>
              <Picks order={order} />
              {!isToPack(order) && <Badge tone="warn">{STANDINGS[order.standing].label}</Badge>}
            </>
          )),
        }}
      />
    </div>
  );
}
