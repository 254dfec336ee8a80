import { isApprovable } from "@shelfsync/domain";
import type { ReactNode } from "react";

import { usePaged, type Item } from "../api";
import { count, money, NONE } from "../format";
import { rich, t } from "../language/text";
import { DismissRequests } from "../orders/requests";
import { Inspect } from "../orders/returns";
import { WHOLE_PRODUCTS } from "../permissions";
import { SkuLink } from "../products/products-page";
import { hrefOf, sellerHref, useAddress } from "../router";
import { Ago, Card, Page } from "../ui/basics";
import { numeric, PagedTable, wide } from "../ui/table";
import { causeOf } from "./causes";
import { ROW_REMEDIES } from "./row-remedies";
import { AcceptZeros, Approve, Dismiss, isRetryable, KeepOffSale, Release, Retry } from "./remedies";
import { DecideNewOffers, withoutCommand } from "./source-remedies";

type InboxItem = Item<"GET /tenants/:tenant/inbox">;

const REFRESH_MS = 5000;

const BULK_NEEDS = [
  [/^price-/, "approve"],
  [/^no-figure$/, "stock"],
  [/^new-offer$/, WHOLE_PRODUCTS],
  [/^(unclear|return|request)-/, "orders"],
] as const;

export function GroupPage({ tenant, cause }: { tenant: string; cause: string }): ReactNode {
  const { account = "", code = "" } = useAddress().query;
  const group = { tenant, account, cause, code };
  const list = usePaged(
    "GET /tenants/:tenant/inbox",
    { params: { tenant }, query: { account, cause, code } },
    REFRESH_MS,
  );
  const { title, meaning, cure } = causeOf(cause);
  const items = list.query.data?.items ?? [];

  let bulk: ((ticked: readonly InboxItem[]) => ReactNode) | undefined;
  if (/^price-(held|mass-change)$/.test(cause) && items.some(({ value }) => isApprovable(value ?? 0, code)))
    bulk = (ticked) => <Approve group={group} items={ticked} />;
  if (cause.startsWith("unclear-")) bulk = (ticked) => <Dismiss group={group} items={ticked} />;
  if (cause === "new-offer") bulk = (ticked) => <DecideNewOffers group={group} items={ticked} />;
  if (cause === "no-figure") bulk = (ticked) => <AcceptZeros group={group} items={ticked} />;
  if (cause === "return-to-inspect")
    bulk = (ticked) => (
      <Inspect tenant={tenant} returns={ticked.map(({ ref }) => ({ account, returnId: ref }))} />
    );
  if (cause.startsWith("request-"))
    bulk = (ticked) => (
      <DismissRequests
        tenant={tenant}
        ids={ticked.map(({ ref }) => Number(ref))}
        arePending={cause === "request-waiting"}
      />
    );
  const RowRemedy = ROW_REMEDIES.get(cause);

  const isUnmapped = code === "no-mapping";
  const wanted = ({ ref, value, currency }: InboxItem): string =>
    ref.startsWith("price/") ? money(value === 0 ? null : value, currency) : count(value);
  return (
    <Page
      title={title}
      about={meaning}
      actions={
        <>
          {cure && (
            <a
              className="button"
              href={hrefOf(["sellers", tenant, cure.page], {
                ...cure.query,
                account,
                ...(isUnmapped && { step: "warehouses" }),
              })}
            >
              {isUnmapped ? t("Map warehouses") : cure.label}
            </a>
          )}
          {items.length > 0 && cause.endsWith("-mass-change") && <Release group={group} />}
          {items.length > 0 && cause === "no-figure" && <AcceptZeros group={group} />}
          {items.length > 0 && cause === "unmapped-warehouse" && <KeepOffSale group={group} />}
          {items.length > 0 && isRetryable(cause) && <Retry groups={[group]} />}
        </>
      }
    >
      <Card
        title={t("Most money at risk first")}
        actions={
          <>
            <a href={sellerHref(tenant)}>{tenant}</a> <span className="quiet">{account}</span>{" "}
            {code && <code>{code}</code>}
          </>
        }
      >
        <PagedTable
          list={list}
          keyOf={({ ref }) => ref}
          bulk={bulk}
          bulkNeeds={BULK_NEEDS.find(([causes]) => causes.test(cause))?.[1]}
          empty={rich("Nothing is left here. <a>Back to the inbox</a>", {
            a: (text) => <a href="#/inbox">{text}</a>,
          })}
          columns={{
            [t("SKU")]: ({ sku }) => <SkuLink tenant={tenant} sku={sku} />,
            [t("Why")]: wide(({ message }) => withoutCommand(message)),
            ...(items.some(({ value }) => value !== null) && { [t("Wanted")]: numeric(wanted) }),
            [t("At risk")]: numeric((row) =>
              row.atRiskMinor > 0 ? money(row.atRiskMinor, row.currency) : NONE,
            ),
            [t("Since")]: numeric(({ since }) => <Ago at={since} />),
            ...(RowRemedy && { Actions: (item: InboxItem) => <RowRemedy group={group} item={item} /> }),
          }}
        />
      </Card>
    </Page>
  );
}
