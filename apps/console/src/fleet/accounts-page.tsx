import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, useMe, type Seller } from "../api";
import { duration, NONE, words } from "../format";
import { InboxGroups } from "../inbox/inbox-page";
import { rich, t } from "../language/text";
import { marketplaceName } from "../marketplaces";
import { saveAccountRules } from "../preview/save-rules";
import { hrefOf } from "../router";
import { FormDialog } from "../ui/actions";
import { Badge, Card, Loaded, Page, Status, TwoLines } from "../ui/basics";
import { Select } from "../ui/fields";
import { numeric, Table, wide } from "../ui/table";
import { diagnosis, tally, type AccountHealth } from "./health";

const MODES = { stockMode: t("Stock"), priceMode: t("Prices"), contentMode: t("Content") };
const MODE_FIELDS = Object.keys(MODES) as (keyof typeof MODES)[];

export function AccountsPage({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const fleet = useApi("GET /fleet", { query: { tenant } }, LIVE_MS);
  const inbox = useApi("GET /inbox", { query: { tenant } });
  const onboarding = (query: Record<string, string>): string =>
    hrefOf(["sellers", tenant, "onboarding"], query);
  const mayConnect = useMe().may("settings");
  return (
    <Page
      title={seller.name}
      about={`${tenant} · ${seller.currency} · ${seller.timeZone}`}
      actions={
        mayConnect && (
          <a className="button" href={onboarding({ step: "connect" })}>
            {t("Connect an account")}
          </a>
        )
      }
    >
      <Card title={t("Accounts")}>
        <Loaded query={fleet}>
          {({ items }) => (
            <Table
              rows={items[0]?.accounts ?? []}
              keyOf={({ account }) => account}
              empty={rich("No marketplace is connected. <a>Continue onboarding</a>", {
                a: (text) => <a href={onboarding({})}>{text}</a>,
              })}
              columns={{
                [t("Account")]: (row) => (
                  <TwoLines under={row.account}>
                    <a href={hrefOf(["sellers", tenant, "accounts", row.account])}>
                      {marketplaceName(row.marketplace)}
                    </a>{" "}
                    {row.testEnvironment && <Badge tone="warn">{t("Test // an environment")}</Badge>}
                  </TwoLines>
                ),
                [t("Health")]: wide((row) => (
                  <TwoLines
                    under={
                      row.health === "not-live" ? (
                        <a href={onboarding({ account: row.account })}>{t("Continue onboarding")}</a>
                      ) : (
                        diagnosis(row)
                      )
                    }
                  >
                    <Status is={row.health} />
                  </TwoLines>
                )),
                [t("Stock")]: (row) => <Status is={row.stockMode} />,
                [t("Prices")]: (row) => <Status is={row.priceMode} />,
                [t("Content")]: (row) => <Status is={row.contentMode} />,
                [t("To send")]: numeric((row) => tally(row.owed - row.held)),
                [t("Orders read")]: numeric((row) =>
                  row.ordersBehindSeconds === null
                    ? NONE
                    : t("{duration} ago", { duration: duration(row.ordersBehindSeconds) }),
                ),
                Actions: (row) => <Manage tenant={tenant} account={row} />,
              }}
            />
          )}
        </Loaded>
      </Card>
      <Card title={t("Needs a person")}>
        <Loaded query={inbox}>{({ items }) => <InboxGroups groups={items} />}</Loaded>
      </Card>
    </Page>
  );
}

function Manage({ tenant, account }: { tenant: string; account: AccountHealth }): ReactNode {
  const params = { tenant, account: account.account };
  return (
    <FormDialog
      label={t("Manage")}
      title={t("Manage {account}", { account: account.account })}
      submit={t("Save")}
      run={async (entries) => {
        const chosen = [...MODE_FIELDS, "detached"].filter((field) => entries.text(field));
        const body = Object.fromEntries(
          chosen.map((field) => [field, entries.text(field) === "attach" ? null : entries.text(field)]),
        );
        if (chosen.length === 0) return t("Nothing was changed.");
        // A rules file cannot attach or detach an account, and knows no detached one.
        if (!account.detached && !chosen.includes("detached"))
          return saveAccountRules(tenant, account.account, body);
        await call("PATCH /tenants/:tenant/accounts/:account", { params, body });
        return t("Saved.");
      }}
    >
      <p className="wide">
        {rich(
          "Out of live mode nothing is sent, and what is on sale stays on sale. To go live, <a>pass the checks</a>.",
          {
            a: (text) => (
              <a href={hrefOf(["sellers", tenant, "onboarding"], { account: account.account, step: "live" })}>
                {text}
              </a>
            ),
          },
        )}
      </p>
      {MODE_FIELDS.map((field) => (
        <Select
          key={field}
          name={field}
          label={MODES[field]}
          options={[
            ["", t("{mode}, as now", { mode: words(account[field]) })],
            ...["dry-run", "unmanaged"]
              .filter((mode) => mode !== account[field])
              .map((mode) => [mode, words(mode)] as const),
          ]}
        />
      ))}
      <Select
        name="detached"
        label={t("Attachment")}
        options={
          account.detached
            ? [
                ["", t("Detached, as now")],
                ["attach", t("Manage it again")],
              ]
            : [
                ["", t("Attached, as now")],
                ["zero", t("Detach, and zero its stock")],
                ["leave", t("Detach, and leave it on sale")],
              ]
        }
      />
    </FormDialog>
  );
}
