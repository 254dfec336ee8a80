import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { useApi, type Item } from "../api";
import { count, money, NONE } from "../format";
import { rich, t } from "../language/text";
import { hrefOf, hrefWith, sellerHref, useAddress } from "../router";
import { Ago, Card, Loaded, Page, TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { causeOf } from "./causes";
import { isRetryable, Retry, RETRYING, type Group } from "./remedies";

const REFRESH_MS = 10_000;

export function InboxPage(): ReactNode {
  const { tenant, cause } = useAddress().query;
  const all = useApi("GET /inbox", { query: { tenant } }, REFRESH_MS);
  const chosen = useApi("GET /inbox", { query: { tenant, cause } }, cause ? REFRESH_MS : false);
  const causes = Object.entries(all.data?.causes ?? {});
  const total = sumBy(causes, ([, items]) => items);
  const link = (value: string | undefined, title: string, items: number): ReactNode => (
    <a key={title} href={hrefWith({ cause: value })} aria-current={value === cause}>
      <span className="spacer">{title}</span> <span className="quiet">{all.data && count(items)}</span>
    </a>
  );
  return (
    <Page
      title={t("Inbox")}
      about={
        tenant
          ? rich("What needs a person at {tenant}. <a>Show every seller</a>", {
              tenant,
              a: (text) => <a href={hrefWith({ tenant: "" })}>{text}</a>,
            })
          : t("What needs a person. An item leaves by itself once its cause is gone.")
      }
    >
      <div className="beside">
        <nav className="menu" aria-label={t("Causes")}>
          {link(undefined, t("Everything"), total)}
          {causes.map(([each, items]) => link(each, causeOf(each).title, items))}
        </nav>
        <Card
          title={cause ? causeOf(cause).title : t("Most money at risk first")}
          about={cause && causeOf(cause).meaning}
        >
          <Loaded query={chosen}>
            {({ items }) => {
              const unlisted =
                (cause ? (chosen.data?.causes[cause] ?? 0) : total) - sumBy(items, (group) => group.count);
              return (
                <>
                  <InboxGroups key={cause} groups={items} withSeller />
                  {unlisted > 0 && (
                    <p className="empty">
                      {t(
                        "{n, plural, one {# item} other {# items}} with less at risk are in groups beyond this list. Choose a cause or a seller to see them.",
                        { n: unlisted },
                      )}
                    </p>
                  )}
                </>
              );
            }}
          </Loaded>
        </Card>
      </div>
    </Page>
  );
}

type Row = Item<"GET /inbox">;

export function InboxGroups({ groups, withSeller }: { groups: Row[]; withSeller?: boolean }): ReactNode {
  const hrefTo = ({ tenant, cause, account, code }: Group): string =>
    hrefOf(["inbox", tenant, cause], { account, code });
  const seller = ({ tenant, account }: Row): ReactNode => (
    <TwoLines under={account}>
      <a href={sellerHref(tenant)}>{tenant}</a>
    </TwoLines>
  );
  const retry = (ticked: readonly Row[]): ReactNode =>
    ticked.every(({ cause }) => isRetryable(cause)) ? (
      <Retry groups={ticked} />
    ) : (
      <span className="quiet">
        {t("Only undelivered writes are retried together. Open the others one by one.")}
      </span>
    );
  return (
    <Table
      rows={groups}
      keyOf={({ tenant, account, cause, code, currency }) =>
        [tenant, account, cause, code, currency].join(" ")
      }
      empty={t("Nothing needs a person.")}
      bulkNeeds={RETRYING}
      bulk={groups.some(({ cause }) => isRetryable(cause)) ? retry : undefined}
      columns={{
        [t("Cause")]: wide((row) => (
          <TwoLines under={row.example}>
            <a href={hrefTo(row)}>{causeOf(row.cause).title}</a> {row.code && <code>{row.code}</code>}
          </TwoLines>
        )),
        ...(withSeller ? { [t("Seller")]: seller } : { [t("Account")]: (row: Row) => row.account || NONE }),
        [t("Items // of the inbox")]: numeric((row) => count(row.count)),
        [t("At risk")]: numeric((row) =>
          row.atRiskMinor > 0 ? <strong>{money(row.atRiskMinor, row.currency)}</strong> : NONE,
        ),
        [t("Since")]: numeric((row) => <Ago at={row.since} />),
      }}
    />
  );
}
