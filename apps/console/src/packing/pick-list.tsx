import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { count, dateTime, plural } from "../format";
import { Empty, TwoLines } from "../ui/basics";
import { Printable } from "./print";
import { isToPack, pickListOf, type Order } from "./standing";

export function PickList({ orders }: { orders: readonly Order[] }): ReactNode {
  const toPack = orders.filter(isToPack);
  const rows = pickListOf(toPack);
  if (rows.length === 0) return <Empty>Nothing is to be packed.</Empty>;
  const units = sumBy(rows, ({ quantity }) => quantity);
  return (
    <div className="stack">
      {toPack.length < orders.length && (
        <p className="quiet">
          Left out, as not to be packed: {plural(orders.length - toPack.length, "order")}.
        </p>
      )}
      {/* Not a Table, which would print only its first page. */}
      <Printable label="Print the pick list">
        <table>
          <caption>
            {plural(units, "unit")} for {plural(toPack.length, "order")}, {dateTime(Date.now())}
          </caption>
          <thead>
            <tr>
              <th>Warehouse</th>
              <th>Product</th>
              <th>Barcode</th>
              <th className="number">Orders</th>
              <th className="number">Units</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                <td>{row.warehouse}</td>
                <td className="wide">
                  <TwoLines under={row.title}>
                    <strong>{row.sku ?? `Offer ${row.offerId ?? ""}, which matches no product`}</strong>
                  </TwoLines>
                </td>
                <td>{row.barcode}</td>
                <td className="number">{count(row.orders)}</td>
                <td className="number">
                  <strong>{count(row.quantity)}</strong>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Printable>
    </div>
  );
}
