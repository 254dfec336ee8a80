import { useState, type ReactNode } from "react";

import { call, usePaged, type Item } from "../api";
import { dateTime } from "../format";
import { t } from "../language/text";
import { Action, DialogButton, Form } from "../ui/actions";
import { Badge, Card, Page, TwoLines } from "../ui/basics";
import { Choice, Input, Radios, SLUG_HINT } from "../ui/fields";
import { showSecret } from "../ui/overlays";
import { PagedTable, wide } from "../ui/table";

type Scope = Item<"GET /keys">["scope"];
type Permission = NonNullable<Item<"GET /keys">["permissions"]>[number];

const SCOPES = {
  "read-only": { label: t("Read only"), hint: t("Sees everything, or one seller, and changes nothing.") },
  tenant: { label: t("Tenant"), hint: t("Sees and changes one seller.") },
  operator: { label: t("Operator"), hint: t("Changes every seller, and manages people and keys.") },
};

const PERMISSIONS: Readonly<Record<Permission, string>> = {
  stock: t("Stock // permission"),
  orders: t("Orders // permission"),
  prices: t("Prices // permission"),
  content: t("Content // permission"),
  settings: t("Settings // permission"),
  approve: t("Approvals // permission"),
  reports: t("Reports // permission"),
};
const PERMISSION_NAMES = Object.keys(PERMISSIONS) as Permission[];

export function KeysPage(): ReactNode {
  const list = usePaged("GET /keys", {});
  return (
    <Page
      title={t("Keys")}
      about={t("Give each system its own, as the history records a key's name.")}
      actions={
        <DialogButton label={t("Make a key")} variant="primary">
          <KeyForm />
        </DialogButton>
      }
    >
      <Card title={t("All keys")}>
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          empty={t("There are none besides the operator key in the API's settings.")}
          columns={{
            [t("Name")]: wide(({ name }) => name),
            [t("Scope // of a key")]: ({ scope }) => SCOPES[scope].label,
            [t("Permissions")]: wide(
              ({ permissions }) =>
                permissions?.map((name) => PERMISSIONS[name]).join(", ") ?? t("Not narrowed"),
            ),
            [t("Seller")]: ({ tenant }) => tenant ?? t("Whole fleet"),
            [t("Made // of a key")]: (row) => (
              <TwoLines under={row.createdBy}>{dateTime(row.createdAt)}</TwoLines>
            ),
            Actions: ({ id, name, revokedAt }) =>
              revokedAt ? (
                <Badge>{t("Revoked")}</Badge>
              ) : (
                <Action
                  ask={{
                    title: t("Revoke {name}?", { name }),
                    yes: t("Revoke"),
                    danger: true,
                    body: t("Whoever uses it is locked out. This cannot be undone."),
                  }}
                  run={() =>
                    call("DELETE /keys/:id", { params: { id } }).then(() => t("{name} is revoked.", { name }))
                  }
                >
                  {t("Revoke")}
                </Action>
              ),
          }}
        />
      </Card>
    </Page>
  );
}

function KeyForm(): ReactNode {
  const [scope, setScope] = useState<Scope>("read-only");
  const [isNarrowed, setNarrowed] = useState(false);
  return (
    <Form
      submit={t("Make key")}
      run={async (entries) => {
        const permissions = isNarrowed ? PERMISSION_NAMES.filter((each) => entries.has(each)) : undefined;
        if (permissions?.length === 0) throw new Error(t("Choose at least one permission."));
        const { name, secret } = await call("POST /keys", {
          body: {
            name: entries.text("name"),
            scope,
            tenant: entries.text("tenant") || undefined,
            permissions,
          },
        });
        showSecret(t("Key {name}", { name }), secret);
      }}
    >
      <Input label={t("Name")} name="name" required wide hint={SLUG_HINT} />
      <Radios<Scope> name="scope" options={SCOPES} initial={scope} onChange={setScope} />
      {scope !== "operator" && (
        <Input label={t("Seller's ID")} name="tenant" list="sellers" required={scope === "tenant"} wide />
      )}
      <Choice
        label={t("Narrow it to some permissions")}
        onChange={({ target }) => setNarrowed(target.checked)}
      />
      {isNarrowed && (
        <div className="row wide" role="group" aria-label={t("Permissions")}>
          {PERMISSION_NAMES.map((name) => (
            <Choice key={name} name={name} label={PERMISSIONS[name]} />
          ))}
        </div>
      )}
    </Form>
  );
}
