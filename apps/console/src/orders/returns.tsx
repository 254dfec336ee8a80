import type { ReactNode } from "react";

import { usePaged, writeAll, type Seller } from "../api";
import { count, dateTime, plural } from "../format";
import { SkuLink } from "../products/products-page";
import { useAddress } from "../router";
import { Action } from "../ui/actions";
import { Badge, TwoLines } from "../ui/basics";
import { PagedTable, wide } from "../ui/table";
import { sendRequests } from "./requests";

type Returned = readonly { account: string; returnId: string }[];

export function Inspect({ tenant, returns }: { tenant: string; returns: Returned }): ReactNode {
  const these = plural(returns.length, "return");
  async function inspect(sellable: boolean): Promise<string> {
    const items = returns.map(({ account, returnId }) => ({ account, returnId, sellable }));
    const verdicts = await writeAll("POST /tenants/:tenant/returns/inspect", { tenant }, items);
    const remarks = verdicts.flatMap(({ detail }) => detail ?? []);
    return `${these} marked ${sellable ? "sellable" : "not sellable"}. ${remarks[0] ? `For ${remarks.length}: ${remarks[0]}` : ""}`;
  }
  return (
    <>
      <Action
        variant="primary"
        ask={{
          title: `Put ${these} back on sale?`,
          yes: "Restock",
          body: "The units go back into stock, and from there to live listings. This cannot be undone.",
        }}
        run={() => inspect(true)}
      >
        Sellable
      </Action>
      <Action run={() => inspect(false)}>Not sellable</Action>
    </>
  );
}

function Accept({ tenant, returns }: { tenant: string; returns: Returned }): ReactNode {
  const these = plural(returns.length, "return");
  const items = returns.map(({ account, returnId }) => ({ account, returnId }));
  return (
    <Action
      ask={{
        title: `Accept ${these} on the marketplace?`,
        yes: `Accept ${these}`,
        danger: true,
        body: "The marketplace may refund the buyer at once, which cannot be undone. No stock moves. How it ends shows under Requests.",
      }}
      run={() => sendRequests("POST /tenants/:tenant/returns/accept", tenant, items, "Accepting")}
    >
      Accept on the marketplace
    </Action>
  );
}

export function Returns({ seller: { id: tenant } }: { seller: Seller }): ReactNode {
  const list = usePaged("GET /tenants/:tenant/returns", {
    params: { tenant },
    query: { account: useAddress().query.account },
  });
  return (
    <PagedTable
      list={list}
      keyOf={({ account, returnId }) => `${account} ${returnId}`}
      bulk={(returns) => (
        <>
          <Inspect tenant={tenant} returns={returns} />
          <Accept tenant={tenant} returns={returns} />
        </>
      )}
      empty="Nothing has come back."
      columns={{
        Return: (row) => <TwoLines under={row.account}>{row.returnId}</TwoLines>,
        Order: (row) => row.orderId,
        Items: wide((row) => (
          <>
            {count(row.quantity)} × <SkuLink tenant={tenant} sku={row.sku} />
          </>
        )),
        State: ({ sellable, restocked }) =>
          sellable === null ? (
            <Badge tone="warn">To inspect</Badge>
          ) : sellable ? (
            <Badge tone="good">{restocked ? "Restocked" : "Sellable"}</Badge>
          ) : (
            <Badge>Not sellable</Badge>
          ),
        Received: (row) => dateTime(row.receivedAt),
      }}
    />
  );
}
