import { uniq } from "es-toolkit";
import { useEffect, useState, type ReactNode } from "react";

import { useAccounts, type Seller } from "../api";
import { t } from "../language/text";
import { hrefWith, setQuery, useAddress } from "../router";
import { FormHolder } from "../ui/actions";
import { Card, Loaded, Page, TwoLines } from "../ui/basics";
import { SelectFilter, Tabs } from "../ui/fields";
import { Table, wide } from "../ui/table";
import { Addresses } from "./addresses";
import { AnswerBuyer, CancelForm } from "./cancel";
import { Dock, TASKS, type Task } from "./dock";
import { HandOvers } from "./hand-over";
import { latest, useOpenOrders, useSteadyRows, type Orders } from "./open-orders";
import { ScanField, StageTiles, StopNotice } from "./overview";
import { PickList } from "./pick-list";
import { Deadline, Picks, State } from "./rows";
import { useScanner } from "./scanner";
import { useSelection } from "./selection";
import { ShipForm } from "./ship";
import { isToPack, stageOf, type Order } from "./standing";

const DIALOGS = { ship: ShipForm, cancel: CancelForm, address: Addresses, "pick-list": PickList };
const NO_ORDERS: Orders = new Map();

export function ToShipPage({ seller: { id: tenant } }: { seller: Seller }): ReactNode {
  const { tab, account, stage = "to-pack", order: wantedId } = useAddress().query;
  const query = useOpenOrders(tenant);
  const orders = query.data ?? NO_ORDERS;
  const accounts = useAccounts(tenant).data?.items ?? [];
  // A dialog keeps the orders as they were when it opened, so that no update disturbs what is typed in it.
  const [dialog, setDialog] = useState<{ task: Task; orders: readonly Order[] }>();
  const [refreshes, setRefreshes] = useState(0);
  const refreshRows = (): void => setRefreshes((before) => before + 1);

  const selection = useSelection(tenant, account, async (found) => {
    const isListed = orders.get(found.key)?.standing === found.standing;
    const listed = isListed ? orders : ((await query.refetch()).data ?? orders);
    setQuery({ tab: "", order: "", stage: stageOf(found) });
    refreshRows();
    return listed;
  });
  useScanner(selection.find, () =>
    selection.tell({ tone: "warn", text: t("A scan was ignored, as a dialog was open.") }),
  );
  const { scan } = selection;
  useEffect(() => {
    if (scan?.found) document.querySelector("tr[aria-current]")?.scrollIntoView({ block: "center" });
  }, [scan]);

  const ofAccount = [...orders.values()].filter((order) => (account ?? order.account) === order.account);
  const live = ofAccount.filter((order) =>
    wantedId ? order.orderId === wantedId : stageOf(order) === stage,
  );
  const view = JSON.stringify([account, stage, wantedId]);
  const rows = useSteadyRows(live, orders, selection.orders.size > 0 ? `${view} ${refreshes}` : null);
  const shownKeys = new Set(rows.map(({ key }) => key));
  const arrived = live.filter(({ key }) => !shownKeys.has(key)).length;
  const sources = uniq(
    [...accounts.map(({ id }) => id), ...orders.values().map((order) => order.account), account ?? []].flat(),
  );
  const open = (task: Task, chosen: readonly Order[]): void => setDialog({ task, orders: chosen });
  function close(): void {
    // A form that was left while it was being sent closes late, and must not take the next one with it.
    setDialog((shown) => (shown === dialog ? undefined : shown));
    if (!scan?.found) selection.tell(undefined);
  }
  const Content = dialog && DIALOGS[dialog.task];

  const list = (
    <>
      <StageTiles orders={ofAccount} current={wantedId ? undefined : stage} />
      <Card
        title={wantedId ? t("Order {orderId}", { orderId: wantedId }) : t("Earliest deadline first")}
        actions={
          <>
            {wantedId && <a href={hrefWith({ order: "", account: "" })}>{t("Show every order")}</a>}
            <ScanField find={selection.find} />
            <button type="button" onClick={() => open("pick-list", ofAccount.filter(isToPack))}>
              {t("Pick list for all")}
            </button>
          </>
        }
      >
        <div className="packing">
          <Table
            key={view}
            rows={rows}
            keyOf={({ key }) => key}
            selection={{ has: ({ key }) => selection.orders.has(key), tick: selection.tick }}
            current={scan?.found}
            empty={wantedId ? t("It has nothing left to ship.") : t("No order is at this stage.")}
            columns={{
              [t("Ship by")]: (order) => <Deadline order={order} />,
              [t("Order")]: (order) => <TwoLines under={order.account}>{order.orderId}</TwoLines>,
              [t("Pick")]: wide((order) => <Picks order={order} />),
              [t("State")]: (order) => (
                <>
                  <State tenant={tenant} order={order} />
                  {order.standing === "buyer-asks" && (
                    <div className="row answers">
                      <AnswerBuyer tenant={tenant} orders={[order]} />
                    </div>
                  )}
                </>
              ),
            }}
          />
        </div>
        <Dock
          {...{ tenant, selection, rows, open }}
          selected={[...selection.orders.values()].map((order) => latest(order, orders))}
        >
          {arrived > 0 && (
            <button type="button" className="link" onClick={refreshRows}>
              {t("Show {arrived, number} new", { arrived })}
            </button>
          )}
        </Dock>
      </Card>
    </>
  );

  return (
    <Page
      title={t("To ship")}
      about={t("Scan a product or a label at any time to find its order.")}
      actions={
        <>
          <SelectFilter
            name="account"
            label={t("Account")}
            options={[["", t("Every account")], ...sources]}
          />
          <Tabs
            name="tab"
            label={t("Packing or hand-over")}
            options={{ "": t("Packing"), "hand-over": t("Hand-over") }}
          />
        </>
      }
    >
      <StopNotice tenant={tenant} />
      <Loaded query={query}>
        {() => (tab === "hand-over" ? <HandOvers {...{ tenant, account }} orders={ofAccount} /> : list)}
      </Loaded>
      {Content && (
        <FormHolder title={TASKS[dialog.task]} needs="orders" onClose={close}>
          <Content tenant={tenant} orders={dialog.orders} />
        </FormHolder>
      )}
    </Page>
  );
}
