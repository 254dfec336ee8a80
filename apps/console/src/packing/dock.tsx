// The bar under the orders. It is always in sight, and what appears in it moves no row.

import type { ReactNode } from "react";

import { useMe } from "../api";
import { t } from "../language/text";
import { Action } from "../ui/actions";
import { Notice, type Parent } from "../ui/basics";
import { AnswerBuyer } from "./cancel";
import { downloadLabels } from "./labels";
import { Picks } from "./rows";
import type { Selection } from "./selection";
import { canCancel, canShip, type Order } from "./standing";

export const TASKS = {
  ship: t("Ship"),
  cancel: t("Cancel orders"),
  address: t("Address"),
  "pick-list": t("Pick list"),
};
export type Task = keyof typeof TASKS;

interface Props extends Parent {
  readonly tenant: string;
  readonly selection: Selection;
  readonly selected: readonly Order[];
  /** The rows of this view, on all of its pages. */
  readonly rows: readonly Order[];
  readonly open: (task: Task, orders: readonly Order[]) => void;
}

export function Dock({ tenant, selection, selected, rows, open, children }: Props): ReactNode {
  const { scan } = selection;
  const mayAct = useMe().may("orders");
  const inView = rows.filter(({ key }) => selection.orders.has(key)).length;
  const asking = selected.filter(({ standing }) => standing === "buyer-asks");
  const opener = (task: Task, enabled = true, className?: string): ReactNode => (
    <button type="button" className={className} disabled={!enabled} onClick={() => open(task, selected)}>
      {TASKS[task]}
    </button>
  );
  return (
    <div className="dock">
      <div role="status" aria-label={t("Scan")}>
        {scan && (
          <Notice tone={scan.tone}>
            {scan.text}
            {scan.tone === "good" && scan.found && <Picks order={scan.found} />}
          </Notice>
        )}
      </div>
      {selected.length > 0 && (
        <div className="bulk row" role="group" aria-label={t("Selected rows")}>
          <strong>
            {inView < selected.length
              ? t("{selected, number} selected, {n, plural, one {# order} other {# orders}} in other views", {
                  selected: selected.length,
                  n: selected.length - inView,
                })
              : t("{selected, number} selected", { selected: selected.length })}
          </strong>
          {mayAct && opener("ship", selected.some(canShip), "primary")}
          <Action needs="orders" run={() => downloadLabels(tenant, selected)}>
            {t("Labels")}
          </Action>
          {opener("pick-list")}
          {mayAct && opener("address")}
          {mayAct && opener("cancel", selected.some(canCancel), "alarm")}
          {asking.length > 1 && <AnswerBuyer tenant={tenant} orders={asking} />}
          <span className="spacer" />
          {children}
          {inView < rows.length && (
            <button type="button" className="link" onClick={() => selection.tick(rows, true)}>
              {t("Select all {rows, number}", { rows: rows.length })}
            </button>
          )}
          <button type="button" className="link" onClick={selection.clear}>
            {t("Clear")}
          </button>
        </div>
      )}
    </div>
  );
}
