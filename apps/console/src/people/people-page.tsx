import { pick } from "es-toolkit";
import { useState, type ReactNode } from "react";

import { call, usePaged, useSellers, type Item } from "../api";
import { dateTime } from "../format";
import { t } from "../language/text";
import { FLEET, type Role } from "../session";
import { Action, DialogButton, Form, FormDialog } from "../ui/actions";
import { Ago, Badge, Card, Page, TwoLines } from "../ui/basics";
import { Input, Radios, Select } from "../ui/fields";
import { PagedTable, wide } from "../ui/table";
import { ROLES } from "./roles";

type Held = Item<"GET /people">;

export function PeoplePage(): ReactNode {
  const list = usePaged("GET /people", {});
  return (
    <Page
      title={t("People")}
      about={t("They sign in through your organisation, and the history records their address.")}
      actions={
        <DialogButton label={t("Invite a person")} variant="primary">
          <InviteForm />
        </DialogButton>
      }
    >
      <Card title={t("Roles")}>
        <PagedTable
          list={list}
          keyOf={({ email, tenant }) => `${tenant ?? FLEET}/${email}`}
          empty={t("Nobody has been invited.")}
          columns={{
            [t("E-mail address")]: wide(({ email }) => email),
            [t("Seller")]: ({ tenant }) => tenant ?? t("Whole fleet"),
            [t("Role")]: ({ role }) => ROLES[role].label,
            [t("Last sign-in")]: ({ signedInAt, subject }) =>
              signedInAt ? (
                <Ago at={signedInAt} />
              ) : (
                <Badge>{subject ? t("Invited by ID") : t("Invited")}</Badge>
              ),
            [t("Given // of a role")]: (row) => (
              <TwoLines under={row.grantedBy}>{dateTime(row.grantedAt)}</TwoLines>
            ),
            Actions: (row) => (
              <>
                <Change held={row} />
                <Remove held={row} />
              </>
            ),
          }}
        />
      </Card>
    </Page>
  );
}

function RoleChoice({ isFleet, initial }: { isFleet: boolean; initial?: Role }): ReactNode {
  const offered: Role[] = isFleet ? ["viewer", "operator"] : ["viewer", "warehouse", "manager", "admin"];
  return <Radios name="role" options={pick(ROLES, offered)} initial={initial} />;
}

function SubjectInput(): ReactNode {
  return (
    <Input
      label={t("ID at the provider")}
      name="subject"
      wide
      hint={t("Only if the provider does not confirm addresses. The person sees it when they sign in.")}
    />
  );
}

function InviteForm(): ReactNode {
  const sellers = useSellers().data ?? [];
  const [place, setPlace] = useState("");
  return (
    <Form
      submit={t("Invite")}
      run={async (entries) => {
        const { email } = await call("POST /people", {
          body: {
            email: entries.text("email"),
            tenant: place === FLEET ? undefined : place,
            role: entries.text("role") as Role,
            subject: entries.text("subject") || undefined,
          },
        });
        return t("{email} is invited. No mail is sent, so give them this console's address.", { email });
      }}
    >
      <Input label={t("E-mail address")} name="email" type="email" required wide />
      <Select
        label={t("Seller")}
        required
        wide
        value={place}
        onChange={({ target }) => setPlace(target.value)}
        options={[
          "",
          [FLEET, t("Whole fleet")],
          ...sellers.map(({ id, name }) => [id, `${name} (${id})`] as const),
        ]}
      />
      <RoleChoice isFleet={place === FLEET} />
      <SubjectInput />
    </Form>
  );
}

function Change({ held: { email, tenant, role, subject } }: { held: Held }): ReactNode {
  return (
    <FormDialog
      label={t("Change role")}
      title={email}
      submit={t("Save")}
      run={async (entries) => {
        const { changed } = await call("PATCH /people/:email", {
          params: { email },
          body: {
            tenant: tenant ?? undefined,
            role: entries.text("role") as Role,
            subject: entries.text("subject") || undefined,
          },
        });
        return changed ? t("Saved.") : t("Nothing changed.");
      }}
    >
      <RoleChoice isFleet={tenant === null} initial={role} />
      {subject === null && <SubjectInput />}
    </FormDialog>
  );
}

function Remove({ held: { email, tenant } }: { held: Held }): ReactNode {
  return (
    <Action
      ask={{
        title: t("Remove this role of {email}?", { email }),
        yes: t("Remove role"),
        danger: true,
        body: t("It ends at once. Their other roles stay, and so do keys that they made."),
      }}
      run={async () => {
        await call("DELETE /people/:email", { params: { email }, query: { tenant: tenant ?? FLEET } });
        return t("The role is removed.");
      }}
    >
      {t("Remove role")}
    </Action>
  );
}
