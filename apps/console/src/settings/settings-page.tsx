import type { ReactNode } from "react";

import { call, LIVE_MS, saveFile, useApi, useMe, type Seller } from "../api";
import { dateTime } from "../format";
import { t } from "../language/text";
import { Action, Form, FormDialog } from "../ui/actions";
import { Card, Loaded, Notice, Page } from "../ui/basics";
import { Input, Radios, Select } from "../ui/fields";
import { ImportProfiles } from "./import-profiles";
import { Warehouses } from "./warehouses";
import { Webhooks } from "./webhooks";

const EXPORTS = [
  ["products.xlsx", t("Products (XLSX)")],
  ["products.csv", t("Products (CSV)")],
  ["listings.csv", t("Listings")],
  ["order-lines.csv", t("Order lines")],
] as const;

export function TimeZoneField({ current }: { current: string }): ReactNode {
  return (
    <Select
      label={t("Time zone")}
      name="timeZone"
      defaultValue={current}
      hint={t("For promotions and the daily digest")}
      options={[...new Set([current, "UTC", ...Intl.supportedValuesOf("timeZone")])]}
    />
  );
}

export function SettingsPage({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const params = { tenant };
  const download = async (file: (typeof EXPORTS)[number][0]): Promise<string> =>
    saveFile(`${tenant}-${file}`, await call(`GET /tenants/:tenant/exports/${file}`, { params }));
  return (
    <Page title={t("Settings")}>
      <Card title={t("Seller")}>
        <Form
          submit={t("Save")}
          run={(entries) =>
            call("PATCH /tenants/:tenant", {
              params,
              body: { name: entries.text("name"), timeZone: entries.text("timeZone") },
            }).then(() => t("Saved."))
          }
        >
          <Input label={t("Name")} name="name" defaultValue={seller.name} required />
          <TimeZoneField current={seller.timeZone} />
        </Form>
      </Card>
      <Warehouses tenant={tenant} />
      <Webhooks tenant={tenant} />
      <ImportProfiles tenant={tenant} />
      <Card
        title={t("Export")}
        about={t("Safe to open in a spreadsheet. The products can be imported again.")}
      >
        <div className="stack">
          <div className="row">
            {EXPORTS.map(([file, label]) => (
              <Action
                key={file}
                onlyReads
                needs={file === "order-lines.csv" ? "orders" : {}}
                run={() => download(file)}
              >
                {label}
              </Action>
            ))}
          </div>
        </div>
      </Card>
      {useMe().has({ operator: true, all: ["settings"] }) && <Offboarding tenant={tenant} />}
    </Page>
  );
}

function Offboarding({ tenant }: { tenant: string }): ReactNode {
  const params = { tenant };
  const offboarding = useApi(
    "GET /tenants/:tenant/offboarding",
    { params },
    (reply) => (reply?.state === "detaching" || reply?.state === "retiring") && LIVE_MS,
  );
  return (
    <Card
      title={t("Off-boarding")}
      about={t(
        "Revokes the seller's keys, detaches its accounts, erases their credentials and deletes its products. Export its data first.",
      )}
    >
      <Loaded query={offboarding}>
        {({ state, owedTargets, exportedAt, finishedAt }) => (
          <div className="stack">
            {state === "detaching" && (
              <Notice tone="warn">
                {t(
                  "Detaching, with {n, plural, one {# value} other {# values}} to go before the credentials are erased.",
                  { n: owedTargets },
                )}
              </Notice>
            )}
            {state === "retiring" && (
              <Notice tone="warn">
                {t("The credentials are erased, and the products are being deleted.")}
              </Notice>
            )}
            {finishedAt && (
              <Notice tone="plain">
                {t("Off-boarded on {finishedAt}.", { finishedAt: dateTime(finishedAt) })}
              </Notice>
            )}
            <div className="row">
              <Action
                needs={{ all: ["settings", "orders", "prices"] }}
                run={async () =>
                  saveFile(`${tenant}.ndjson`, await call("GET /tenants/:tenant/export", { params }))
                }
              >
                {t("Export all data")}
              </Action>
              {(state === "none" || state === "detaching") && <Offboard tenant={tenant} />}
              <span className="quiet">
                {exportedAt
                  ? t("Last exported on {exportedAt}", { exportedAt: dateTime(exportedAt) })
                  : t("Never exported")}
              </span>
            </div>
          </div>
        )}
      </Loaded>
    </Card>
  );
}

const STOCK_AFTERWARDS = {
  zero: {
    label: t("Set its live offers to zero"),
    hint: t("The seller stops selling on every marketplace."),
  },
  leave: { label: t("Leave them on sale"), hint: t("For a seller that moves to another tool.") },
};

function Offboard({ tenant }: { tenant: string }): ReactNode {
  return (
    <FormDialog
      needs={{ all: ["settings", "stock", "prices", "content"] }}
      label={t("Off-board")}
      title={t("Off-board {tenant}", { tenant })}
      submit={t("Off-board for good")}
      variant="danger"
      run={(entries) =>
        call("POST /tenants/:tenant/offboarding", {
          params: { tenant },
          body: {
            confirm: entries.text("confirm"),
            stock: entries.text("stock") === "zero" ? "zero" : "leave",
          },
        })
      }
    >
      <Radios name="stock" options={STOCK_AFTERWARDS} />
      <Input
        label={t("Type {tenant} to confirm", { tenant })}
        name="confirm"
        required
        wide
        hint={t("This cannot be undone.")}
      />
    </FormDialog>
  );
}
