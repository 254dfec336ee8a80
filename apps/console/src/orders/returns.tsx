import type { ReactNode } from "react";

import { usePaged, writeAll, type Seller } from "../api";
import { count, dateTime } from "../format";
import { t } from "../language/text";
import { SkuLink } from "../products/products-page";
import { useAddress } from "../router";
import { Action } from "../ui/actions";
import { Badge, TwoLines } from "../ui/basics";
import { PagedTable, wide } from "../ui/table";
import { sendRequests } from "./requests";

type Returned = readonly { account: string; returnId: string }[];

export function Inspect({ tenant, returns }: { tenant: string; returns: Returned }): ReactNode {
  const n = returns.length;
  async function inspect(sellable: boolean): Promise<string> {
    const items = returns.map(({ account, returnId }) => ({ account, returnId, sellable }));
    const verdicts = await writeAll("POST /tenants/:tenant/returns/inspect", { tenant }, items);
    const remarks = verdicts.flatMap(({ detail }) => detail ?? []);
    const marked = sellable
      ? t("{n, plural, one {# return} other {# returns}} marked sellable.", { n })
      : t("{n, plural, one {# return} other {# returns}} marked not sellable.", { n });
    return remarks[0]
      ? `${marked} ${t("For {n}: {remark}", { n: remarks.length, remark: remarks[0] })}`
      : marked;
  }
  return (
    <>
      <Action
        needs="orders"
        variant="primary"
        ask={{
          title: t("Put {n, plural, one {# return} other {# returns}} back on sale?", { n }),
          yes: t("Restock"),
          body: t("The units go back into stock, and from there to live listings. This cannot be undone."),
        }}
        run={() => inspect(true)}
      >
        {t("Sellable")}
      </Action>
      <Action needs="orders" run={() => inspect(false)}>
        {t("Not sellable")}
      </Action>
    </>
  );
}

function Accept({ tenant, returns }: { tenant: string; returns: Returned }): ReactNode {
  const n = returns.length;
  const items = returns.map(({ account, returnId }) => ({ account, returnId }));
  return (
    <Action
      needs="orders"
      ask={{
        title: t("Accept {n, plural, one {# return} other {# returns}} on the marketplace?", { n }),
        yes: t("Accept {n, plural, one {# return} other {# returns}}", { n }),
        danger: true,
        body: t(
          "The marketplace may refund the buyer at once, which cannot be undone. No stock moves. How it ends shows under Requests.",
        ),
      }}
      run={() => sendRequests("POST /tenants/:tenant/returns/accept", tenant, items)}
    >
      {t("Accept on the marketplace")}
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
      bulkNeeds="orders"
      bulk={(returns) => (
        <>
          <Inspect tenant={tenant} returns={returns} />
          <Accept tenant={tenant} returns={returns} />
        </>
      )}
      empty={t("Nothing has come back.")}
      columns={{
        [t("Return")]: (row) => <TwoLines under={row.account}>{row.returnId}</TwoLines>,
        [t("Order")]: (row) => row.orderId,
        [t("Items")]: wide((row) => (
          <>
            {count(row.quantity)} × <SkuLink tenant={tenant} sku={row.sku} />
          </>
        )),
        [t("State")]: ({ sellable, restocked }) =>
          sellable === null ? (
            <Badge tone="warn">{t("To inspect")}</Badge>
          ) : sellable ? (
            <Badge tone="good">{restocked ? t("Restocked") : t("Sellable")}</Badge>
          ) : (
            <Badge>{t("Not sellable")}</Badge>
          ),
        [t("Received")]: (row) => dateTime(row.receivedAt),
      }}
    />
  );
}
