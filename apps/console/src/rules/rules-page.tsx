import type { ReactNode } from "react";

import { useAccounts, type Account, type Seller } from "../api";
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
    title: "Stock",
    about: "Applied in this order to what is available.",
    figures: STOCK_RULE,
  },
  {
    title: "Price endings",
    about: "Applied after the markup and conversion. Prices round up.",
    figures: [
      {
        name: "priceStepMinor",
        label: "Step",
        kind: "money",
        blank: "None",
        hint: "A step of 10 and an ending of 9…",
      },
      {
        name: "priceEndingMinor",
        label: "Ending",
        kind: "money",
        blank: "None",
        hint: "…turn 1292 into 1299",
      },
      {
        name: "crossedOutPercent",
        label: "Crossed-out price",
        kind: "percent",
        blank: "None",
        hint: "How far above the price",
      },
    ],
  },
  {
    title: "Guards",
    about: "What they hold waits in the inbox, and the marketplace keeps what it has.",
    figures: [
      { name: "minMarginPercent", label: "Least margin", kind: "percent", hint: "Over the product's cost" },
      {
        name: "maxStepPercent",
        label: "Largest price step",
        kind: "percent",
        hint: "From any regular price of the last 24 hours",
      },
      {
        name: "breakerPercent",
        label: "Breaker share",
        kind: "percent",
        blank: "Off",
        hint: "Of listings zeroed or repriced at once",
      },
      {
        name: "breakerMinTargets",
        label: "Breaker minimum",
        kind: "whole",
        hint: "Fewer trip it only if they are 80% of all",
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
      title="Rules"
      about="How the catalog's stock and list prices become what each account shows."
      actions={
        <>
          {!tab && options.length > 0 && <SelectFilter name="account" label="Account" options={options} />}
          <Tabs
            name="tab"
            label="Rules"
            options={{
              "": "Account rules",
              seller: "Stock policy and holidays",
              rates: "Exchange rates",
              revert: "Revert a change",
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
        <Card title="Recent price changes" about="One import or one edit is one change.">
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
                Rules belong to an account. <a href={sellerHref(seller.id, "onboarding")}>Connect one</a>
              </Empty>
            );
          }}
        </Loaded>
      )}
    </Page>
  );
}

function AccountRules({ seller, account }: { seller: Seller; account: Account }): ReactNode {
  if (account.detached) return <Empty>This account is detached. Manage it again to change its rules.</Empty>;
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
      <Card title="Currency and floors">
        <Form
          key={[account.currency, account.floorRequired].join()}
          submit="Review changes"
          run={(entries) =>
            save({ currency: entries.text("currency") || null, floorRequired: entries.has("floorRequired") })
          }
        >
          <Select
            label="Sells in"
            name="currency"
            defaultValue={account.currency ?? ""}
            hint="Another than the seller's needs an exchange rate"
            options={[["", `The seller's (${seller.currency})`], ...Intl.supportedValuesOf("currency")]}
          />
          <Choice
            label="Hold every price that has neither a cost nor a lowest price"
            name="floorRequired"
            defaultChecked={account.floorRequired}
          />
        </Form>
      </Card>
    </>
  );
}
