// Requests to act on orders. The API stores one at once, and the marketplace answers later.

import { chunk } from "es-toolkit";
import type { ReactNode } from "react";

import { call, LIVE_MS, usePaged, writeAll, type Body, type Item, type Reply } from "../api";
import { dateTime, plural } from "../format";
import { hrefOf, useAddress } from "../router";
import { cache } from "../session";
import { Action } from "../ui/actions";
import { Ago, Badge, Status, TwoLines } from "../ui/basics";
import { inform, toast } from "../ui/overlays";
import { PagedTable, Table, wide } from "../ui/table";

export type OrderRequest = Item<"GET /tenants/:tenant/order-requests">;
type Verdict = Reply<"POST /tenants/:tenant/orders/ship">["verdicts"][number];

const ITEMS_PER_CALL = 500;

const SUBJECTS = {
  "POST /tenants/:tenant/orders/ship": "order",
  "POST /tenants/:tenant/orders/cancel": "order",
  "POST /tenants/:tenant/orders/answer-cancellation": "buyer",
  "POST /tenants/:tenant/orders/hand-over": "hand-over",
  "POST /tenants/:tenant/returns/accept": "return",
};
type RequestRoute = keyof typeof SUBJECTS;

export const REQUEST_NAMES: Readonly<Record<OrderRequest["action"], string>> = {
  ship: "Shipping",
  cancel: "Cancelling",
  "answer-cancellation": "Answering the buyer",
  "accept-return": "Accepting a return",
  "hand-over": "Hand-over",
};

/** Tells the person of every rejection and notice, and gives the positions of the items that were rejected. */
export async function sendRequests<Name extends RequestRoute>(
  name: Name,
  tenant: string,
  items: Body<Name>["items"],
  doing: string,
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
  const these = (many: number): string => plural(many, SUBJECTS[name]);
  if (remarks.length === 0) toast(`${doing} ${these(items.length)}.`);
  else
    inform(
      rejected.length > 0
        ? `${rejected.length} of ${these(items.length)} rejected`
        : `Notices on ${these(remarks.length)}`,
      <Table
        rows={remarks}
        columns={{
          For: (row) => <TwoLines under={row.account}>{row.returnId ?? row.orderId}</TwoLines>,
          Outcome: wide(({ status, detail }) => (
            <>
              {status === "rejected" ? <Status is={status} /> : <Badge tone="info">Notice</Badge>} {detail}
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
  const these = plural(ids.length, arePending ? "request" : "refusal");
  const question = {
    title: `Withdraw ${these}?`,
    yes: `Withdraw ${these}`,
    body: "The order stays as it is. A request that has been sent to the marketplace can no longer be withdrawn.",
  };
  return (
    <Action
      ask={arePending ? question : undefined}
      run={async () => {
        await writeAll(
          "POST /tenants/:tenant/order-requests/dismiss",
          { tenant },
          ids.map((id) => ({ id })),
        );
        return `${these} ${arePending ? "withdrawn" : "dismissed"}.`;
      }}
    >
      {arePending ? "Withdraw" : "Dismiss"}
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
      empty="Nothing has been shipped or cancelled from here yet."
      columns={{
        Request: (row) => <a href={hrefOfSubject(tenant, row)}>{REQUEST_NAMES[row.action]}</a>,
        Order: (row) => <TwoLines under={row.account}>{row.orderId}</TwoLines>,
        State: wide((row) => <RequestState request={row} />),
        Asked: (row) => <TwoLines under={row.requestedBy}>{dateTime(row.requestedAt)}</TwoLines>,
        Actions: ({ id, state }) =>
          state === "pending" && <DismissRequests tenant={tenant} ids={[id]} arePending />,
      }}
    />
  );
}
