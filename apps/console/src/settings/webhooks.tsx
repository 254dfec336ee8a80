import type { ReactNode } from "react";

import { call, useApi, type Item } from "../api";
import { count, words } from "../format";
import { t } from "../language/text";
import { Action, FormDialog } from "../ui/actions";
import { Ago, Card, Status, TwoLines } from "../ui/basics";
import { Choice, Input } from "../ui/fields";
import { showSecret } from "../ui/overlays";
import { numeric, PagedTable, wide } from "../ui/table";

type Webhook = Item<"GET /tenants/:tenant/webhooks">;
type Event = Webhook["events"][number];

const EVENTS: Readonly<Record<Event, string>> = {
  orders: t("Each order, and each change to one"),
  oversells: t("Orders for more than there was"),
  requests: t("How each request to ship, cancel or hand over ends"),
  holds: t("What the guards hold"),
  digest: t("A daily summary"),
};

export function Webhooks({ tenant }: { tenant: string }): ReactNode {
  const webhooks = useApi("GET /tenants/:tenant/webhooks", { params: { tenant } });
  return (
    <Card
      title={t("Webhooks")}
      about={t("Signed, and retried until they are taken.")}
      actions={<Add tenant={tenant} />}
    >
      <PagedTable
        list={{ query: webhooks }}
        keyOf={({ id }) => id}
        empty={t("There are no webhooks.")}
        columns={{
          [t("Name")]: (row) => (
            <TwoLines under={row.events.map((event) => words(event).toLowerCase()).join(", ")}>
              {row.id}
            </TwoLines>
          ),
          [t("Address")]: wide((row) => (
            <TwoLines under={row.error}>{row.url ?? t("Hidden from a read-only key")}</TwoLines>
          )),
          [t("State")]: (row) => <Status is={row.state} />,
          [t("Waiting")]: numeric((row) => count(row.waiting)),
          [t("Last taken")]: (row) => (row.deliveredAt ? <Ago at={row.deliveredAt} /> : t("Never")),
          Actions: (row) => <Actions tenant={tenant} webhook={row} />,
        }}
      />
    </Card>
  );
}

function Add({ tenant }: { tenant: string }): ReactNode {
  return (
    <FormDialog
      label={t("Add a webhook")}
      submit={t("Add")}
      run={async (entries) => {
        const events = entries.texts("events") as Event[];
        if (events.length === 0) throw new Error(t("Choose what it is told of."));
        const { id, secret } = await call("POST /tenants/:tenant/webhooks", {
          params: { tenant },
          body: {
            id: entries.text("id"),
            url: entries.text("url"),
            events,
            digestHour: entries.whole("hour"),
          },
        });
        showSecret(t("Signing secret of {id}", { id }), secret);
      }}
    >
      <Input label={t("Name")} name="id" required hint={t("Such as erp")} />
      <Input
        label={t("Hour of the digest")}
        name="hour"
        defaultValue={8}
        hint={t("In the seller's time zone")}
      />
      <Input label={t("Address")} name="url" type="url" required wide />
      {Object.entries(EVENTS).map(([event, hint]) => (
        <Choice key={event} name="events" value={event} label={words(event)} hint={hint} />
      ))}
    </FormDialog>
  );
}

function Actions({ tenant, webhook }: { tenant: string; webhook: Webhook }): ReactNode {
  const { id, url, state, waiting } = webhook;
  const params = { tenant, id };
  async function test(): Promise<string> {
    const { error } = await call("POST /tenants/:tenant/webhooks/:id/test", { params });
    if (error !== null) throw new Error(t("The test message was not taken: {error}", { error }));
    return t("The test message was taken.");
  }
  return (
    <>
      {state !== "ok" && (
        <Action
          run={() =>
            call("POST /tenants/:tenant/webhooks/:id/retry", { params }).then(() => t("Trying again."))
          }
        >
          {t("Retry")}
        </Action>
      )}
      <Action run={test}>{t("Test")}</Action>
      <FormDialog
        label={t("Edit")}
        title={t("Webhook {id}", { id })}
        submit={t("Save")}
        run={(entries) =>
          call("PATCH /tenants/:tenant/webhooks/:id", { params, body: { url: entries.text("url") } }).then(
            () => t("Saved."),
          )
        }
      >
        <Input
          label={t("Address")}
          name="url"
          type="url"
          defaultValue={url ?? ""}
          required
          wide
          hint={t("It keeps its secret and its waiting messages.")}
        />
      </FormDialog>
      <Action
        ask={{
          title: t("Delete {id}?", { id }),
          yes: t("Delete"),
          danger: true,
          body: t("The messages that wait for it ({waiting, number}) go with it.", { waiting }),
        }}
        run={() =>
          call("DELETE /tenants/:tenant/webhooks/:id", { params }).then(() => t("{id} is deleted.", { id }))
        }
      >
        {t("Delete")}
      </Action>
    </>
  );
}
