// Requests to act on orders. The API stores one at once, and the marketplace answers later.

import { chunk } from "es-toolkit";
import type { ReactNode } from "react";

import { call, LIVE_MS, usePaged, writeAll, type Body, type Item, type Reply } from "../api";
import { dateTime, headed } from "../format";
import { t } from "../language/text";
import { hrefOf, useAddress } from "../router";
import { cache } from "../session";
import { Action } from "../ui/actions";
import { Ago, Badge, Status, TwoLines } from "../ui/basics";
import { inform, toast } from "../ui/overlays";
import { PagedTable, Table, wide } from "../ui/table";

export type OrderRequest = Item<"GET /tenants/:tenant/order-requests">;
type Verdict = Reply<"POST /tenants/:tenant/orders/ship">["verdicts"][number];

const ITEMS_PER_CALL = 500;

const ROUTES = {
  "POST /tenants/:tenant/orders/ship": {
    subject: "order",
    doing: (n: number) => t("Shipping {n, plural, one {# order} other {# orders}}.", { n }),
  },
  "POST /tenants/:tenant/orders/cancel": {
    subject: "order",
    doing: (n: number) => t("Cancelling {n, plural, one {# order} other {# orders}}.", { n }),
  },
  "POST /tenants/:tenant/orders/answer-cancellation": {
    subject: "buyer",
    doing: (n: number) => t("Answering {n, plural, one {# buyer} other {# buyers}}.", { n }),
  },
  "POST /tenants/:tenant/orders/hand-over": {
    subject: "hand-over",
    doing: (n: number) => t("Closing {n, plural, one {# hand-over} other {# hand-overs}}.", { n }),
  },
  "POST /tenants/:tenant/returns/accept": {
    subject: "return",
    doing: (n: number) => t("Accepting {n, plural, one {# return} other {# returns}}.", { n }),
  },
};
type RequestRoute = keyof typeof ROUTES;

export const REQUEST_NAMES: Readonly<Record<OrderRequest["action"], string>> = {
  ship: t("Shipping"),
  cancel: t("Cancelling"),
  "answer-cancellation": t("Answering the buyer"),
  "accept-return": t("Accepting a return"),
  "hand-over": t("Hand-over"),
};

/** Tells the person of every rejection and notice, and gives the positions of the items that were rejected. */
export async function sendRequests<Name extends RequestRoute>(
  name: Name,
  tenant: string,
  items: Body<Name>["items"],
): Promise<number[]> {
  const named: { account: string; orderId?: string; returnId?: string }[] = items;
  const verdicts: Verdict[] = [];
  for (const batch of chunk(named, ITEMS_PER_CALL)) {
    const input = { params: { tenant }, body: { items: batch } };
    verdicts.push(...(await call<RequestRoute>(name, input)).verdicts);
  }
  // Until the list is read again, these orders would look as if they still needed doing.
  await cache.invalidateQueries({ queryKey: ["orders-to-ship"] });

  const rejected = verdicts.flatMap(({ status }, index) => (status === "rejected" ? index : []));
  const remarks = verdicts.flatMap((verdict, index) =>
    verdict.detail ? { ...named[index], ...verdict } : [],
  );
  const { subject, doing } = ROUTES[name];
  if (remarks.length === 0) toast(doing(items.length));
  else
    inform(
      rejected.length > 0
        ? t("{rejected} of {n, plural, one {# {subject}} other {# {subject}s}} rejected", {
            rejected: rejected.length,
            n: items.length,
            subject,
          })
        : t("Notices on {n, plural, one {# {subject}} other {# {subject}s}}", { n: remarks.length, subject }),
      <Table
        rows={remarks}
        columns={{
          [t("For // an order")]: (row) => (
            <TwoLines under={row.account}>{row.returnId ?? row.orderId}</TwoLines>
          ),
          [t("Outcome")]: wide(({ status, code, detail }) => (
            <>
              {status === "rejected" ? <Status is={status} /> : <Badge tone="info">{t("Notice")}</Badge>}{" "}
              {headed(code, detail ?? "")}
            </>
          )),
        }}
      />,
    );
  return rejected;
}

export function RequestState({ request }: { request: OrderRequest }): ReactNode {
  const { state, message, handOverIds, endedAt, requestedAt } = request;
  return (
    <TwoLines under={message}>
      <Status is={state} /> {handOverIds.join(", ")}{" "}
      <small>
        <Ago at={endedAt ?? requestedAt} />
      </small>
    </TwoLines>
  );
}

interface Dismissal {
  readonly tenant: string;
  readonly ids: readonly number[];
  readonly arePending?: boolean;
}

export function DismissRequests({ tenant, ids, arePending }: Dismissal): ReactNode {
  const n = ids.length;
  const question = {
    title: t("Withdraw {n, plural, one {# request} other {# requests}}?", { n }),
    yes: t("Withdraw {n, plural, one {# request} other {# requests}}", { n }),
    body: t(
      "The order stays as it is. A request that has been sent to the marketplace can no longer be withdrawn.",
    ),
  };
  return (
    <Action
      needs="orders"
      ask={arePending ? question : undefined}
      run={async () => {
        await writeAll(
          "POST /tenants/:tenant/order-requests/dismiss",
          { tenant },
          ids.map((id) => ({ id })),
        );
        return arePending
          ? t("{n, plural, one {# request} other {# requests}} withdrawn.", { n })
          : t("{n, plural, one {# refusal} other {# refusals}} dismissed.", { n });
      }}
    >
      {arePending ? t("Withdraw") : t("Dismiss // as dealt with")}
    </Action>
  );
}

/** The page on which it can be asked for again. */
export function hrefOfSubject(
  tenant: string,
  request: Pick<OrderRequest, "account" | "orderId" | "action">,
): string {
  const { account, orderId, action } = request;
  if (action === "accept-return") return hrefOf(["sellers", tenant, "orders"], { account, tab: "returns" });
  const query = action === "hand-over" ? { tab: "hand-over" } : { order: orderId };
  return hrefOf(["sellers", tenant, "to-ship"], { account, ...query });
}

export function Requests({ tenant }: { tenant: string }): ReactNode {
  const { account } = useAddress().query;
  const list = usePaged(
    "GET /tenants/:tenant/order-requests",
    { params: { tenant }, query: { account } },
    LIVE_MS,
  );
  return (
    <PagedTable
      list={list}
      keyOf={({ id }) => id}
      empty={t("Nothing has been shipped or cancelled from here yet.")}
      columns={{
        [t("Request")]: (row) => <a href={hrefOfSubject(tenant, row)}>{REQUEST_NAMES[row.action]}</a>,
        [t("Order")]: (row) => <TwoLines under={row.account}>{row.orderId}</TwoLines>,
        [t("State")]: wide((row) => <RequestState request={row} />),
        [t("Asked")]: (row) => <TwoLines under={row.requestedBy}>{dateTime(row.requestedAt)}</TwoLines>,
        Actions: ({ id, state }) =>
          state === "pending" && <DismissRequests tenant={tenant} ids={[id]} arePending />,
      }}
    />
  );
}
