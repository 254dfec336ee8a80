import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { useApi, useMe } from "../api";
import { count, words } from "../format";
import { t } from "../language/text";
import { marketplaceName, marketplaceOptions } from "../marketplaces";
import { hrefOf, hrefWith, sellerHref, useAddress } from "../router";
import { Card, Loaded, Page, Status, TwoLines } from "../ui/basics";
import { SearchFilter, SelectFilter } from "../ui/fields";
import { numeric, Table, wide, type Columns } from "../ui/table";
import { diagnosis, healthOf, HEALTHS, tally, type SellerHealth } from "./health";

const REFRESH_MS = 10_000;

const total = ({ accounts }: SellerHealth, field: "owed" | "held" | "failing"): number =>
  sumBy(accounts, (account) => account[field]);

const worstFirst = (a: SellerHealth, b: SellerHealth): number =>
  HEALTHS.indexOf(healthOf(a)) - HEALTHS.indexOf(healthOf(b)) ||
  total(b, "held") + total(b, "failing") - total(a, "held") - total(a, "failing") ||
  a.name.localeCompare(b.name);

function inboxLink(seller: SellerHealth, field: "held" | "failing"): ReactNode {
  const items = total(seller, field);
  return items > 0 ? <a href={hrefOf(["inbox"], { tenant: seller.tenant })}>{count(items)}</a> : tally(0);
}

const COLUMNS: Columns<SellerHealth> = {
  [t("Seller")]: ({ tenant, name }) => (
    <TwoLines under={tenant}>
      <a href={sellerHref(tenant)}>{name}</a>
    </TwoLines>
  ),
  [t("Health")]: (seller) => <Status is={healthOf(seller)} />,
  [t("Accounts")]: wide((seller) => <Accounts seller={seller} />),
  [t("To send")]: numeric((seller) => tally(total(seller, "owed") - total(seller, "held"))),
  [t("Held")]: numeric((seller) => inboxLink(seller, "held")),
  [t("Failing")]: numeric((seller) => inboxLink(seller, "failing")),
};

function Accounts({ seller }: { seller: SellerHealth }): ReactNode {
  const worst = seller.accounts.find(({ health }) => health === healthOf(seller));
  if (!worst) return <a href={sellerHref(seller.tenant, "onboarding")}>{t("Continue onboarding")}</a>;
  return (
    <TwoLines under={diagnosis(worst) && `${worst.account}: ${diagnosis(worst)}`}>
      {seller.accounts.map(({ account, marketplace, health }) => (
        <span key={account} className="chip" title={`${account}: ${words(health)}`}>
          <i className={`dot ${health}`} role="img" aria-label={words(health)} />
          {marketplaceName(marketplace)}
        </span>
      ))}
    </TwoLines>
  );
}

export function FleetPage(): ReactNode {
  const fleet = useApi("GET /fleet", { query: {} }, REFRESH_MS);
  const { search = "", health, marketplace } = useAddress().query;
  const sellers = fleet.data?.items;
  const matches = (seller: SellerHealth): boolean =>
    [seller.name, seller.tenant, ...seller.accounts.map(({ account }) => account)]
      .join(" ")
      .toLowerCase()
      .includes(search.trim().toLowerCase()) &&
    (!health || healthOf(seller) === health) &&
    (!marketplace || seller.accounts.some((account) => account.marketplace === marketplace));
  return (
    <Page
      title={t("Fleet")}
      about={
        sellers
          ? t(
              "{n, plural, one {# seller} other {# sellers}} with {accounts, plural, one {# marketplace account} other {# marketplace accounts}}",
              { n: sellers.length, accounts: sellers.flatMap(({ accounts }) => accounts).length },
            )
          : t("Every seller's marketplace accounts")
      }
      actions={
        useMe().may({ operator: true, all: ["settings"] }) && (
          <a className="button primary" href="#/new-seller">
            {t("Add seller")}
          </a>
        )
      }
    >
      <Loaded query={fleet}>
        {({ items }) => (
          <>
            <nav className="tiles" aria-label={t("Sellers by health")}>
              {HEALTHS.filter((each) => each !== "detached").map((each) => (
                <a
                  key={each}
                  href={hrefWith({ health: each === health ? "" : each })}
                  aria-current={each === health}
                >
                  <span>
                    <i className={`dot ${each}`} />
                    {words(each)}
                  </span>
                  <strong>{count(items.filter((seller) => healthOf(seller) === each).length)}</strong>
                </a>
              ))}
            </nav>
            <Card
              title={t("Sellers, worst first")}
              actions={
                <>
                  <SelectFilter
                    name="marketplace"
                    label={t("Marketplace")}
                    options={[["", t("Every marketplace")], ...marketplaceOptions()]}
                  />
                  <SearchFilter name="search" label={t("Search sellers and accounts")} />
                </>
              }
            >
              <Table
                key={[search, health, marketplace].join()}
                rows={items.filter(matches).sort(worstFirst)}
                keyOf={({ tenant }) => tenant}
                columns={COLUMNS}
                empty={items.length === 0 ? t("There are no sellers yet.") : t("No seller matches.")}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
