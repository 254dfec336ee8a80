import { useState, type ReactNode } from "react";

import { call } from "../api";
import { withFieldNames } from "../imports/reading";
import { t } from "../language/text";
import { sellerHref } from "../router";
import { Form } from "../ui/actions";
import { Input, Select, SLUG_HINT } from "../ui/fields";
import { FIELDS } from "./fields";
import { kindOf, KINDS, type Kind, type Source } from "./kinds";
import { settingsOf, type Saved, type Settings } from "./settings";

const USUAL_IDS: Readonly<Record<Kind, string>> = {
  commerceml: "1c",
  moysklad: "moysklad",
  feed: "feed",
  rates: "rates",
};

export async function saveSource(tenant: string, source: string, body: Settings): Promise<void> {
  await call("PUT /tenants/:tenant/sources/:source", { params: { tenant, source }, body }).catch(
    (error: unknown) => {
      throw new Error(withFieldNames((error as Error).message), { cause: error });
    },
  );
}

export function NewSourceForm({ tenant, taken }: { tenant: string; taken: readonly string[] }): ReactNode {
  const [kind, setKind] = useState<Kind>("commerceml");
  const Fields = FIELDS[kind];
  return (
    <Form
      submit={t("Add source")}
      run={async (entries) => {
        const id = entries.text("id");
        if (taken.includes(id)) throw new Error(t("There is a source {id} already.", { id }));
        await saveSource(tenant, id, settingsOf(kind, entries));
        location.hash = sellerHref(tenant, "sources", id);
      }}
    >
      <Select
        label={t("Kind")}
        value={kind}
        onChange={({ target }) => setKind(target.value as Kind)}
        options={Object.entries(KINDS).map(([value, { label }]) => [value, label])}
        hint={KINDS[kind].hint}
      />
      <Input
        key={kind}
        label={t("Name")}
        name="id"
        required
        defaultValue={USUAL_IDS[kind]}
        hint={SLUG_HINT}
      />
      <Fields tenant={tenant} />
    </Form>
  );
}

export function EditSourceForm({ tenant, source }: { tenant: string; source: Source }): ReactNode {
  const [kind, saved] = [kindOf(source), source.settings as Saved];
  const Fields = FIELDS[kind];
  return (
    <Form
      submit={t("Save")}
      run={async (entries) => {
        await saveSource(tenant, source.id, { ...settingsOf(kind, entries), paused: saved.paused });
        return t("Saved.");
      }}
    >
      <Fields tenant={tenant} saved={saved} />
    </Form>
  );
}
