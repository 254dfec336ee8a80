// The bar under the orders. It is always in sight, and what appears in it moves no row.

import type { ReactNode } from "react";

import { useMe } from "../api";
import { count, plural } from "../format";
import { Action } from "../ui/actions";
import { Notice, type Parent } from "../ui/basics";
import { AnswerBuyer } from "./cancel";
import { downloadLabels } from "./labels";
import { Picks } from "./rows";
import type { Selection } from "./selection";
import { canCancel, canShip, type Order } from "./standing";

export type Task = "Ship" | "Cancel orders" | "Address" | "Pick list";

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
  const { canWrite } = useMe();
  const inView = rows.filter(({ key }) => selection.orders.has(key)).length;
  const asking = selected.filter(({ standing }) => standing === "buyer-asks");
  const opener = (task: Task, enabled = true, className?: string): ReactNode => (
    <button type="button" className={className} disabled={!enabled} onClick={() => open(task, selected)}>
      {task}
    </button>
  );
  return (
    <div className="dock">
      <div role="status" aria-label="Scan">
        {scan && (
          <Notice tone={scan.tone}>
            {scan.text}
            {scan.tone === "good" && scan.found && <Picks order={scan.found} />}
          </Notice>
        )}
      </div>
      {selected.length > 0 && (
        <div className="bulk row" role="group" aria-label="Selected rows">
          <strong>
            {count(selected.length)} selected
            {inView < selected.length && `, ${plural(selected.length - inView, "order")} in other views`}
          </strong>
          {canWrite && opener("Ship", selected.some(canShip), "primary")}
          <Action run={() => downloadLabels(tenant, selected)}>Labels</Action>
          {opener("Pick list")}
          {canWrite && opener("Address")}
          {canWrite && opener("Cancel orders", selected.some(canCancel), "alarm")}
          {asking.length > 1 && <AnswerBuyer tenant={tenant} orders={asking} />}
          <span className="spacer" />
          {children}
          {inView < rows.length && (
            <button type="button" className="link" onClick={() => selection.tick(rows, true)}>
              Select all {count(rows.length)}
            </button>
          )}
          <button type="button" className="link" onClick={selection.clear}>
            Clear
          </button>
        </div>
      )}
    </div>
  );
}
