import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { count, dateTime } from "../format";
import { t } from "../language/text";
import { Empty, TwoLines } from "../ui/basics";
import { Printable } from "./print";
import { isToPack, pickListOf, type Order } from "./standing";

export function PickList({ orders }: { orders: readonly Order[] }): ReactNode {
  const toPack = orders.filter(isToPack);
  const rows = pickListOf(toPack);
  if (rows.length === 0) return <Empty>{t("Nothing is to be packed.")}</Empty>;
  const units = sumBy(rows, ({ quantity }) => quantity);
  return (
    <div className="stack">
      {toPack.length < orders.length && (
        <p className="quiet">
          {t("Left out, as not to be packed: {n, plural, one {# order} other {# orders}}.", {
            n: orders.length - toPack.length,
          })}
        </p>
      )}
      {/* Not a Table, which would print only its first page. */}
      <Printable label={t("Print the pick list")}>
        <table>
          <caption>
            {t(
              "{units, plural, one {# unit} other {# units}} for {n, plural, one {# order} other {# orders}}, {time}",
              { units, n: toPack.length, time: dateTime(Date.now()) },
            )}
          </caption>
          <thead>
            <tr>
              <th>{t("Warehouse")}</th>
              <th>{t("Product")}</th>
              <th>{t("Barcode")}</th>
              <th className="number">{t("Orders")}</th>
              <th className="number">{t("Units")}</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                <td>{row.warehouse}</td>
                <td className="wide">
                  <TwoLines under={row.title}>
                    <strong>
                      {row.sku ??
                        t("Offer {offerId}, which matches no product", { offerId: row.offerId ?? "" })}
                    </strong>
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
