import type { ReactNode } from "react";

import { call, LIVE_MS, saveFile, useApi, useMe, type Seller } from "../api";
import { dateTime, plural } from "../format";
import { Action, Form, FormDialog } from "../ui/actions";
import { Card, Loaded, Notice, Page } from "../ui/basics";
import { Input, Radios, Select } from "../ui/fields";
import { ImportProfiles } from "./import-profiles";
import { Warehouses } from "./warehouses";
import { Webhooks } from "./webhooks";

const EXPORTS = [
  ["products.xlsx", "Products (XLSX)"],
  ["products.csv", "Products (CSV)"],
  ["listings.csv", "Listings"],
  ["order-lines.csv", "Order lines"],
] as const;

export function TimeZoneField({ current }: { current: string }): ReactNode {
  return (
    <Select
      label="Time zone"
      name="timeZone"
      defaultValue={current}
      hint="For promotions and the daily digest"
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
    <Page title="Settings">
      <Card title="Seller">
        <Form
          submit="Save"
          run={(entries) =>
            call("PATCH /tenants/:tenant", {
              params,
              body: { name: entries.text("name"), timeZone: entries.text("timeZone") },
            }).then(() => "Saved.")
          }
        >
          <Input label="Name" name="name" defaultValue={seller.name} required />
          <TimeZoneField current={seller.timeZone} />
        </Form>
      </Card>
      <Warehouses tenant={tenant} />
      <Webhooks tenant={tenant} />
      <ImportProfiles tenant={tenant} />
      <Card title="Export" about="Safe to open in a spreadsheet. The products can be imported again.">
        <div className="stack">
          <div className="row">
            {EXPORTS.map(([file, label]) => (
              <Action key={file} onlyReads run={() => download(file)}>
                {label}
              </Action>
            ))}
          </div>
        </div>
      </Card>
      {useMe().isOperator && <Offboarding tenant={tenant} />}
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
      title="Off-boarding"
      about="Revokes the seller's keys, detaches its accounts, erases their credentials and deletes its products. Export its data first."
    >
      <Loaded query={offboarding}>
        {({ state, owedTargets, exportedAt, finishedAt }) => (
          <div className="stack">
            {state === "detaching" && (
              <Notice tone="warn">
                Detaching, with {plural(owedTargets, "value")} to go before the credentials are erased.
              </Notice>
            )}
            {state === "retiring" && (
              <Notice tone="warn">The credentials are erased, and the products are being deleted.</Notice>
            )}
            {finishedAt && <Notice tone="plain">Off-boarded on {dateTime(finishedAt)}.</Notice>}
            <div className="row">
              <Action
                run={async () =>
                  saveFile(`${tenant}.ndjson`, await call("GET /tenants/:tenant/export", { params }))
                }
              >
                Export all data
              </Action>
              {(state === "none" || state === "detaching") && <Offboard tenant={tenant} />}
              <span className="quiet">
                {exportedAt ? `Last exported on ${dateTime(exportedAt)}` : "Never exported"}
              </span>
            </div>
          </div>
        )}
      </Loaded>
    </Card>
  );
}

const STOCK_AFTERWARDS = {
  zero: { label: "Set its live offers to zero", hint: "The seller stops selling on every marketplace." },
  leave: { label: "Leave them on sale", hint: "For a seller that moves to another tool." },
};

function Offboard({ tenant }: { tenant: string }): ReactNode {
  return (
    <FormDialog
      label="Off-board"
      title={`Off-board ${tenant}`}
      submit="Off-board for good"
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
      <Input label={`Type ${tenant} to confirm`} name="confirm" required wide hint="This cannot be undone." />
    </FormDialog>
  );
}
