import type { ReactNode } from "react";

import { call, usePaged } from "../api";
import { duration } from "../format";
import { ReadingFields, readingOf, type Profile } from "../imports/reading";
import { t } from "../language/text";
import { Action, FormDialog } from "../ui/actions";
import { Ago, Badge, Card } from "../ui/basics";
import { Input, SLUG_HINT, TextArea } from "../ui/fields";
import { PagedTable, wide } from "../ui/table";

export function ImportProfiles({ tenant }: { tenant: string }): ReactNode {
  const list = usePaged("GET /tenants/:tenant/import-profiles", { params: { tenant } });
  return (
    <Card
      title={t("Import profiles")}
      about={t("How to read an export that arrives unattended.")}
      actions={<Editor tenant={tenant} taken={list.query.data?.items.map(({ id }) => id)} />}
    >
      <PagedTable
        list={list}
        keyOf={({ id }) => id}
        empty={t("There are no profiles.")}
        columns={{
          [t("Name")]: ({ id }) => id,
          [t("A SKU that the file lacks")]: wide(({ zeroMissingIn }) =>
            zeroMissingIn.length > 0
              ? t("Goes to zero in {zeroMissingIn}", { zeroMissingIn: zeroMissingIn.join(", ") })
              : t("Keeps its stock"),
          ),
          [t("Expected")]: (row) =>
            row.expectedEverySeconds === null
              ? t("At any time")
              : t("Every {duration}", { duration: duration(row.expectedEverySeconds) }),
          [t("Newest file")]: ({ freshAt, overdueAt }) => (
            <>
              {freshAt ? <Ago at={freshAt} /> : t("None")}{" "}
              {overdueAt && Date.parse(overdueAt) < Date.now() && <Badge tone="bad">{t("Overdue")}</Badge>}
            </>
          ),
          Actions: (row) => (
            <>
              <Editor tenant={tenant} saved={row} />
              <Action
                ask={{
                  title: t("Delete {id}?", { id: row.id }),
                  yes: t("Delete"),
                  danger: true,
                  body: t("Files that are sent with this profile will be refused."),
                }}
                run={() =>
                  call("DELETE /tenants/:tenant/import-profiles/:profile", {
                    params: { tenant, profile: row.id },
                  }).then(() => t("{id} is deleted.", { id: row.id }))
                }
              >
                {t("Delete")}
              </Action>
            </>
          ),
        }}
      />
    </Card>
  );
}

function Editor({ tenant, saved, taken }: { tenant: string; saved?: Profile; taken?: string[] }): ReactNode {
  return (
    <FormDialog
      label={saved ? t("Edit") : t("Add a profile")}
      title={saved && t("Profile {id}", { id: saved.id })}
      submit={t("Save")}
      run={async (entries) => {
        const profile = saved?.id ?? entries.text("id");
        if (taken?.includes(profile))
          throw new Error(t("There is a profile {profile} already.", { profile }));

        const body = {
          ...readingOf(entries),
          zeroMissingIn: entries.lines("zeroMissingIn"),
          maxMissingPercent: entries.whole("maxMissingPercent"),
          expectedEverySeconds: entries.optionalWhole("every") ?? null,
          countAgeSeconds: entries.optionalWhole("age") ?? null,
        };
        await call("PUT /tenants/:tenant/import-profiles/:profile", { params: { tenant, profile }, body });
        return t("Saved.");
      }}
    >
      {!saved && <Input label={t("Name")} name="id" required wide hint={SLUG_HINT} />}
      <Input
        label={t("Expected every")}
        name="every"
        unit={t("s // seconds")}
        placeholder={t("No alert")}
        defaultValue={saved?.expectedEverySeconds ?? ""}
        hint={t("1800 is half an hour")}
      />
      <Input
        label={t("Age of the count on arrival")}
        name="age"
        unit={t("s // seconds")}
        defaultValue={saved?.countAgeSeconds ?? ""}
        hint={t("For an ERP that sends no time")}
      />
      <TextArea
        label={t("Warehouses in which a missing SKU means zero")}
        name="zeroMissingIn"
        rows={2}
        defaultValue={saved?.zeroMissingIn.join("\n")}
        hint={t("One on each line")}
      />
      <Input
        label={t("Refuse a file that lacks more than")}
        name="maxMissingPercent"
        unit="%"
        defaultValue={saved?.maxMissingPercent ?? 20}
      />
      <ReadingFields saved={saved} />
    </FormDialog>
  );
}
