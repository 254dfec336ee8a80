import type { ReactNode } from "react";

import { useAccounts, type Account, type Seller } from "../api";
import { rich, t } from "../language/text";
import { accountName } from "../marketplaces";
import { saveAccountRules } from "../preview/save-rules";
import { sellerHref, useAddress } from "../router";
import { Form } from "../ui/actions";
import { Card, Empty, Loaded, Page } from "../ui/basics";
import { Choice, Select, SelectFilter, Tabs } from "../ui/fields";
import { ValuesForm, type Figure } from "../ui/values-form";
import { ExchangeRates } from "./exchange-rates";
import { Holidays } from "./holidays";
import { MarkupBands } from "./markup-bands";
import { PriceChanges } from "./price-changes";
import { ProductRules } from "./product-rules";
import { StockPolicy } from "./stock-policy";
import { STOCK_RULE } from "./stock-rule";

const GROUPS = [
  {
    title: t("Stock"),
    about: t("Applied in this order to what is available."),
    figures: STOCK_RULE,
  },
  {
    title: t("Price endings"),
    about: t("Applied after the markup and conversion. Prices round up."),
    figures: [
      {
        name: "priceStepMinor",
        needs: "prices",
        label: t("Step"),
        kind: "money",
        blank: t("None"),
        hint: t("A step of 10 and an ending of 9…"),
      },
      {
        name: "priceEndingMinor",
        needs: "prices",
        label: t("Ending"),
        kind: "money",
        blank: t("None"),
        hint: t("…turn 1292 into 1299"),
      },
      {
        name: "crossedOutPercent",
        needs: "prices",
        label: t("Crossed-out price"),
        kind: "percent",
        blank: t("None"),
        hint: t("How far above the price"),
      },
    ],
  },
  {
    title: t("Guards"),
    about: t("What they hold waits in the inbox, and the marketplace keeps what it has."),
    figures: [
      {
        name: "minMarginPercent",
        needs: { all: ["prices", "approve"] },
        label: t("Least margin"),
        kind: "percent",
        hint: t("Over the product's cost"),
      },
      {
        name: "maxStepPercent",
        needs: { all: ["prices", "approve"] },
        label: t("Largest price step"),
        kind: "percent",
        hint: t("From any regular price of the last 24 hours"),
      },
      {
        name: "breakerPercent",
        needs: { all: ["settings", "approve"] },
        label: t("Breaker share"),
        kind: "percent",
        blank: t("Off"),
        hint: t("Of listings zeroed or repriced at once"),
      },
      {
        name: "breakerMinTargets",
        needs: { all: ["settings", "approve"] },
        label: t("Breaker minimum"),
        kind: "whole",
        hint: t("Fewer trip it only if they are 80% of all"),
      },
    ],
  },
] as const satisfies { title: string; about: string; figures: readonly Figure<keyof Account>[] }[];

export function RulesPage({ seller }: { seller: Seller }): ReactNode {
  const { tab, account: chosen } = useAddress().query;
  const accounts = useAccounts(seller.id);

  const options = accounts.data?.items.map((each) => [each.id, accountName(each)] as const) ?? [];
  return (
    <Page
      title={t("Rules")}
      about={t("How the catalog's stock and list prices become what each account shows.")}
      actions={
        <>
          {!tab && options.length > 0 && (
            <SelectFilter name="account" label={t("Account")} options={options} />
          )}
          <Tabs
            name="tab"
            label={t("Rules")}
            options={{
              "": t("Account rules"),
              seller: t("Stock policy and holidays"),
              rates: t("Exchange rates"),
              revert: t("Revert a change"),
            }}
          />
        </>
      }
    >
      {tab === "seller" && (
        <>
          <StockPolicy seller={seller} />
          <Holidays seller={seller} />
        </>
      )}
      {tab === "rates" && <ExchangeRates seller={seller} />}
      {tab === "revert" && (
        <Card title={t("Recent price changes")} about={t("One import or one edit is one change.")}>
          <PriceChanges seller={seller} />
        </Card>
      )}
      {!tab && (
        <Loaded query={accounts}>
          {({ items }) => {
            const account = items.find(({ id }) => id === chosen) ?? items[0];
            return account ? (
              <AccountRules key={account.id} seller={seller} account={account} />
            ) : (
              <Empty>
                {rich("Rules belong to an account. <a>Connect one</a>", {
                  a: (text) => <a href={sellerHref(seller.id, "onboarding")}>{text}</a>,
                })}
              </Empty>
            );
          }}
        </Loaded>
      )}
    </Page>
  );
}

function AccountRules({ seller, account }: { seller: Seller; account: Account }): ReactNode {
  if (account.detached)
    return <Empty>{t("This account is detached. Manage it again to change its rules.")}</Empty>;
  const currency = account.currency ?? seller.currency;
  const save = (rules: object): Promise<void> => saveAccountRules(seller.id, account.id, rules);
  // The keys fill a form afresh when what is stored changes.
  const [stock, endings, guards] = GROUPS.map(({ title, about, figures }) => (
    <Card key={JSON.stringify([title, figures.map(({ name }) => account[name])])} {...{ title, about }}>
      <ValuesForm figures={figures} values={account} currency={currency} save={save} />
    </Card>
  ));
  return (
    <>
      {stock}
      <MarkupBands seller={seller} account={account.id} />
      <ProductRules seller={seller} account={account.id} />
      {endings}
      {guards}
      <Card title={t("Currency and floors")}>
        <Form
          needs={{ all: ["prices", "approve"] }}
          key={[account.currency, account.floorRequired].join()}
          submit={t("Review changes")}
          run={(entries) =>
            save({ currency: entries.text("currency") || null, floorRequired: entries.has("floorRequired") })
          }
        >
          <Select
            label={t("Sells in")}
            name="currency"
            defaultValue={account.currency ?? ""}
            hint={t("Another than the seller's needs an exchange rate")}
            options={[
              ["", t("The seller's ({currency})", { currency: seller.currency })],
              ...Intl.supportedValuesOf("currency"),
            ]}
          />
          <Choice
            label={t("Hold every price that has neither a cost nor a lowest price")}
            name="floorRequired"
            defaultChecked={account.floorRequired}
          />
        </Form>
      </Card>
    </>
  );
}
