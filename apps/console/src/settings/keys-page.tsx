import { useState, type ReactNode } from "react";

import { call, usePaged, type Item } from "../api";
import { dateTime, words } from "../format";
import { Action, DialogButton, Form } from "../ui/actions";
import { Badge, Card, Page, TwoLines } from "../ui/basics";
import { Input, Radios, SLUG_HINT } from "../ui/fields";
import { showSecret } from "../ui/overlays";
import { PagedTable, wide } from "../ui/table";

type Scope = Item<"GET /keys">["scope"];

const SCOPES = {
  "read-only": { label: "Read only", hint: "Sees everything, or one seller, and changes nothing." },
  tenant: { label: "Tenant", hint: "Sees and changes one seller." },
  operator: { label: "Operator", hint: "Sees and changes every seller, and manages keys." },
};

export function KeysPage(): ReactNode {
  const list = usePaged("GET /keys", {});
  return (
    <Page
      title="Keys"
      about="Give each person and system its own, as the history records a key's name."
      actions={
        <DialogButton label="Make a key" variant="primary">
          <KeyForm />
        </DialogButton>
      }
    >
      <Card title="All keys">
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          empty="There are none besides the operator key in the API's settings."
          columns={{
            Name: wide(({ name }) => name),
            Scope: ({ scope }) => words(scope),
            Seller: ({ tenant }) => tenant ?? "All",
            Made: (row) => <TwoLines under={row.createdBy}>{dateTime(row.createdAt)}</TwoLines>,
            Actions: ({ id, name, revokedAt }) =>
              revokedAt ? (
                <Badge>Revoked</Badge>
              ) : (
                <Action
                  ask={{
                    title: `Revoke ${name}?`,
                    yes: "Revoke",
                    danger: true,
                    body: "Whoever uses it is locked out. This cannot be undone.",
                  }}
                  run={() => call("DELETE /keys/:id", { params: { id } }).then(() => `${name} is revoked.`)}
                >
                  Revoke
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
  return (
    <Form
      submit="Make key"
      run={async (entries) => {
        const { name, secret } = await call("POST /keys", {
          body: { name: entries.text("name"), scope, tenant: entries.text("tenant") || undefined },
        });
        showSecret(`Key ${name}`, secret);
      }}
    >
      <Input label="Name" name="name" required wide hint={SLUG_HINT} />
      <Radios<Scope> name="scope" options={SCOPES} initial={scope} onChange={setScope} />
      {scope !== "operator" && (
        <Input label="Seller's ID" name="tenant" list="sellers" required={scope === "tenant"} wide />
      )}
    </Form>
  );
}
