import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, useMe, type Seller } from "../api";
import { duration, NONE, words } from "../format";
import { InboxGroups } from "../inbox/inbox-page";
import { marketplaceName } from "../marketplaces";
import { saveAccountRules } from "../preview/save-rules";
import { hrefOf } from "../router";
import { FormDialog } from "../ui/actions";
import { Badge, Card, Loaded, Page, Status, TwoLines } from "../ui/basics";
import { Select } from "../ui/fields";
import { numeric, Table, wide } from "../ui/table";
import { diagnosis, tally, type AccountHealth } from "./health";

const MODES = { stockMode: "Stock", priceMode: "Prices", contentMode: "Content" };
const MODE_FIELDS = Object.keys(MODES) as (keyof typeof MODES)[];

export function AccountsPage({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const fleet = useApi("GET /fleet", { query: { tenant } }, LIVE_MS);
  const inbox = useApi("GET /inbox", { query: { tenant } });
  const onboarding = (query: Record<string, string>): string =>
    hrefOf(["sellers", tenant, "onboarding"], query);
  const { canWrite } = useMe();
  return (
    <Page
      title={seller.name}
      about={`${tenant} · ${seller.currency} · ${seller.timeZone}`}
      actions={
        canWrite && (
          <a className="button" href={onboarding({ step: "connect" })}>
            Connect an account
          </a>
        )
      }
    >
      <Card title="Accounts">
        <Loaded query={fleet}>
          {({ items }) => (
            <Table
              rows={items[0]?.accounts ?? []}
              keyOf={({ account }) => account}
              empty={
                <>
                  No marketplace is connected. <a href={onboarding({})}>Continue onboarding</a>
                </>
              }
              columns={{
                Account: (row) => (
                  <TwoLines under={row.account}>
                    <a href={hrefOf(["sellers", tenant, "accounts", row.account])}>
                      {marketplaceName(row.marketplace)}
                    </a>{" "}
                    {row.testEnvironment && <Badge tone="warn">Test</Badge>}
                  </TwoLines>
                ),
                Health: wide((row) => (
                  <TwoLines
                    under={
                      row.health === "not-live" ? (
                        <a href={onboarding({ account: row.account })}>Continue onboarding</a>
                      ) : (
                        diagnosis(row)
                      )
                    }
                  >
                    <Status is={row.health} />
                  </TwoLines>
                )),
                Stock: (row) => <Status is={row.stockMode} />,
                Prices: (row) => <Status is={row.priceMode} />,
                Content: (row) => <Status is={row.contentMode} />,
                "To send": numeric((row) => tally(row.owed - row.held)),
                "Orders read": numeric((row) =>
                  row.ordersBehindSeconds === null ? NONE : `${duration(row.ordersBehindSeconds)} ago`,
                ),
                Actions: (row) => <Manage tenant={tenant} account={row} />,
              }}
            />
          )}
        </Loaded>
      </Card>
      <Card title="Needs a person">
        <Loaded query={inbox}>{({ items }) => <InboxGroups groups={items} />}</Loaded>
      </Card>
    </Page>
  );
}

function Manage({ tenant, account }: { tenant: string; account: AccountHealth }): ReactNode {
  const params = { tenant, account: account.account };
  return (
    <FormDialog
      label="Manage"
      title={`Manage ${account.account}`}
      submit="Save"
      run={async (entries) => {
        const chosen = [...MODE_FIELDS, "detached"].filter((field) => entries.text(field));
        const body = Object.fromEntries(
          chosen.map((field) => [field, entries.text(field) === "attach" ? null : entries.text(field)]),
        );
        if (chosen.length === 0) return "Nothing was changed.";
        // A rules file cannot attach or detach an account, and knows no detached one.
        if (!account.detached && !chosen.includes("detached"))
          return saveAccountRules(tenant, account.account, body);
        await call("PATCH /tenants/:tenant/accounts/:account", { params, body });
        return "Saved.";
      }}
    >
      <p className="wide">
        Out of live mode nothing is sent, and what is on sale stays on sale. To go live,{" "}
        <a href={hrefOf(["sellers", tenant, "onboarding"], { account: account.account, step: "live" })}>
          pass the checks
        </a>
        .
      </p>
      {MODE_FIELDS.map((field) => (
        <Select
          key={field}
          name={field}
          label={MODES[field]}
          options={[
            ["", `${words(account[field])}, as now`],
            ...["dry-run", "unmanaged"]
              .filter((mode) => mode !== account[field])
              .map((mode) => [mode, words(mode)] as const),
          ]}
        />
      ))}
      <Select
        name="detached"
        label="Attachment"
        options={
          account.detached
            ? [
                ["", "Detached, as now"],
                ["attach", "Manage it again"],
              ]
            : [
                ["", "Attached, as now"],
                ["zero", "Detach, and zero its stock"],
                ["leave", "Detach, and leave it on sale"],
              ]
        }
      />
    </FormDialog>
  );
}
