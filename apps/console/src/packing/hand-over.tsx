import { uniq } from "es-toolkit";
import type { ReactNode } from "react";

import { call, LIVE_MS, saveFile, useApi, usePaged } from "../api";
import { dateTime, NONE } from "../format";
import { t } from "../language/text";
import { RequestState, sendRequests, type OrderRequest } from "../orders/requests";
import { Action, FormDialog } from "../ui/actions";
import { Card, Loaded, Notice, TwoLines } from "../ui/basics";
import { Input, Select } from "../ui/fields";
import { PagedTable, Table, wide } from "../ui/table";
import { isToPack, type Order } from "./standing";

interface Props {
  readonly tenant: string;
  readonly orders: readonly Order[];
}

const isPacked = ({ standing }: Order): boolean => standing === "packed" || standing === "shipped";

export function HandOvers({ tenant, orders, account }: Props & { account?: string }): ReactNode {
  const input = { params: { tenant }, query: { action: "hand-over", account } } as const;
  const recent = useApi("GET /tenants/:tenant/order-requests", input, LIVE_MS);
  const history = usePaged("GET /tenants/:tenant/order-requests", input, LIVE_MS);
  const carried = orders.filter(({ deliveredBy }) => deliveredBy === "marketplace");
  const rowsOf = (requests: readonly OrderRequest[]) =>
    uniq([...carried, ...requests].map((each) => each.account))
      .sort()
      .map((id) => ({
        account: id,
        orders: carried.filter((order) => order.account === id),
        last: requests.find((request) => request.account === id),
      }));
  return (
    <>
      <Card
        title={t("To hand over")}
        about={t("Where the marketplace delivers, close the day's packed orders and take the papers along.")}
      >
        <Loaded query={recent}>
          {({ items }) => (
            <Table
              rows={rowsOf(items)}
              keyOf={(row) => row.account}
              empty={t("No open order is delivered by a marketplace.")}
              columns={{
                [t("Account")]: (row) => (
                  <TwoLines
                    under={t("{n, plural, one {# order} other {# orders}} packed", {
                      n: row.orders.filter(isPacked).length,
                    })}
                  >
                    {row.account}
                  </TwoLines>
                ),
                [t("Last hand-over")]: wide(({ last }) => (last ? <RequestState request={last} /> : NONE)),
                Actions: (row) => <Close tenant={tenant} {...row} />,
              }}
            />
          )}
        </Loaded>
      </Card>
      <Card title={t("Hand-overs and papers")}>
        <PagedTable
          list={history}
          keyOf={({ id }) => id}
          empty={t("There has been none yet.")}
          columns={{
            [t("Account")]: (row) => <TwoLines under={dateTime(row.requestedAt)}>{row.account}</TwoLines>,
            [t("State")]: wide((row) => <RequestState request={row} />),
            Actions: (row) => <Papers tenant={tenant} request={row} />,
          }}
        />
      </Card>
    </>
  );
}

function Close({
  tenant,
  account,
  orders,
  last,
}: Props & { account: string; last?: OrderRequest }): ReactNode {
  const packed = orders.filter(isPacked);
  const locations = uniq(packed.map(({ location }) => location));
  const toPack = orders.filter(isToPack).length;
  const refusal = last?.state === "refused" ? last : undefined;
  const asksForPoint = refusal?.code?.includes("drop-off-point") === true;
  return (
    <FormDialog
      needs="orders"
      label={t("Hand over")}
      title={t("Hand over on {account}", { account })}
      submit={t("Close the hand-over")}
      run={(entries) => {
        const location = entries.text("location") || undefined;
        const item = { account, location, dropOffPoint: entries.text("point") || undefined };
        return sendRequests("POST /tenants/:tenant/orders/hand-over", tenant, [item]);
      }}
    >
      <p className="wide">
        {t(
          "It closes what is packed, which is {n, plural, one {# order} other {# orders}} now, and cannot be undone.",
          { n: packed.length },
        )}{" "}
        {toPack > 0 &&
          t("Still to pack, and not in it: {n, plural, one {# order} other {# orders}}.", { n: toPack })}
      </p>
      {refusal && <Notice tone="warn">{refusal.message}</Notice>}
      {(asksForPoint || last?.terms.dropOffPoint !== undefined || last?.code === "usual-drop-off-point") && (
        <Input
          label={t("Drop-off point")}
          name="point"
          required={asksForPoint}
          maxLength={100}
          hint={asksForPoint ? t("The marketplace's id of it") : t("Leave it empty for the usual one")}
        />
      )}
      {locations.length > 1 && (
        <Select label={t("Location")} name="location" options={[["", t("Every location")], ...locations]} />
      )}
    </FormDialog>
  );
}

function Papers({ tenant, request }: { tenant: string; request: OrderRequest }): ReactNode {
  const { id, account, state, handOverIds } = request;
  const params = { tenant, id: String(id) };
  if (state !== "done" || handOverIds.length === 0) return null;
  return (
    <Action
      onlyReads
      run={async () =>
        saveFile(
          `hand-over-${account}-${id}.pdf`,
          await call("GET /tenants/:tenant/order-requests/:id/papers", { params }),
        )
      }
    >
      {t("Papers")}
    </Action>
  );
}
