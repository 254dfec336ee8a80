import type { ReactNode } from "react";

import { call, usePaged } from "../api";
import { duration } from "../format";
import { ReadingFields, readingOf, type Profile } from "../imports/reading";
import { Action, FormDialog } from "../ui/actions";
import { Ago, Badge, Card } from "../ui/basics";
import { Input, SLUG_HINT, TextArea } from "../ui/fields";
import { PagedTable, wide } from "../ui/table";

export function ImportProfiles({ tenant }: { tenant: string }): ReactNode {
  const list = usePaged("GET /tenants/:tenant/import-profiles", { params: { tenant } });
  return (
    <Card
      title="Import profiles"
      about="How to read an export that arrives unattended."
      actions={<Editor tenant={tenant} taken={list.query.data?.items.map(({ id }) => id)} />}
    >
      <PagedTable
        list={list}
        keyOf={({ id }) => id}
        empty="There are no profiles."
        columns={{
          Name: ({ id }) => id,
          "A SKU that the file lacks": wide(({ zeroMissingIn }) =>
            zeroMissingIn.length > 0 ? `Goes to zero in ${zeroMissingIn.join(", ")}` : "Keeps its stock",
          ),
          Expected: (row) =>
            row.expectedEverySeconds === null ? "At any time" : `Every ${duration(row.expectedEverySeconds)}`,
          "Newest file": ({ freshAt, overdueAt }) => (
            <>
              {freshAt ? <Ago at={freshAt} /> : "None"}{" "}
              {overdueAt && Date.parse(overdueAt) < Date.now() && <Badge tone="bad">Overdue</Badge>}
            </>
          ),
          Actions: (row) => (
            <>
              <Editor tenant={tenant} saved={row} />
              <Action
                ask={{
                  title: `Delete ${row.id}?`,
                  yes: "Delete",
                  danger: true,
                  body: "Files that are sent with this profile will be refused.",
                }}
                run={() =>
                  call("DELETE /tenants/:tenant/import-profiles/:profile", {
                    params: { tenant, profile: row.id },
                  }).then(() => `${row.id} is deleted.`)
                }
              >
                Delete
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
      label={saved ? "Edit" : "Add a profile"}
      title={saved && `Profile ${saved.id}`}
      submit="Save"
      run={async (entries) => {
        const profile = saved?.id ?? entries.text("id");
        if (taken?.includes(profile)) throw new Error(`There is a profile ${profile} already.`);

        const body = {
          ...readingOf(entries),
          zeroMissingIn: entries.lines("zeroMissingIn"),
          maxMissingPercent: entries.whole("maxMissingPercent"),
          expectedEverySeconds: entries.optionalWhole("every") ?? null,
          countAgeSeconds: entries.optionalWhole("age") ?? null,
        };
        await call("PUT /tenants/:tenant/import-profiles/:profile", { params: { tenant, profile }, body });
        return "Saved.";
      }}
    >
      {!saved && <Input label="Name" name="id" required wide hint={SLUG_HINT} />}
      <Input
        label="Expected every"
        name="every"
        unit="s"
        placeholder="No alert"
        defaultValue={saved?.expectedEverySeconds ?? ""}
        hint="1800 is half an hour"
      />
      <Input
        label="Age of the count on arrival"
        name="age"
        unit="s"
        defaultValue={saved?.countAgeSeconds ?? ""}
        hint="For an ERP that sends no time"
      />
      <TextArea
        label="Warehouses in which a missing SKU means zero"
        name="zeroMissingIn"
        rows={2}
        defaultValue={saved?.zeroMissingIn.join("\n")}
        hint="One on each line"
      />
      <Input
        label="Refuse a file that lacks more than"
        name="maxMissingPercent"
        unit="%"
        defaultValue={saved?.maxMissingPercent ?? 20}
      />
      <ReadingFields saved={saved} />
    </FormDialog>
  );
}
