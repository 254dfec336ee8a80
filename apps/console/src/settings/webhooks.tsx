import type { ReactNode } from "react";

import { call, useApi, type Item } from "../api";
import { count, words } from "../format";
import { Action, FormDialog } from "../ui/actions";
import { Ago, Card, Status, TwoLines } from "../ui/basics";
import { Choice, Input } from "../ui/fields";
import { showSecret } from "../ui/overlays";
import { numeric, PagedTable, wide } from "../ui/table";

type Webhook = Item<"GET /tenants/:tenant/webhooks">;
type Event = Webhook["events"][number];

const EVENTS: Readonly<Record<Event, string>> = {
  orders: "Each order, and each change to one",
  oversells: "Orders for more than there was",
  requests: "How each request to ship, cancel or hand over ends",
  holds: "What the guards hold",
  digest: "A daily summary",
};

export function Webhooks({ tenant }: { tenant: string }): ReactNode {
  const webhooks = useApi("GET /tenants/:tenant/webhooks", { params: { tenant } });
  return (
    <Card
      title="Webhooks"
      about="Signed, and retried until they are taken."
      actions={<Add tenant={tenant} />}
    >
      <PagedTable
        list={{ query: webhooks }}
        keyOf={({ id }) => id}
        empty="There are no webhooks."
        columns={{
          Name: (row) => <TwoLines under={row.events.join(", ")}>{row.id}</TwoLines>,
          Address: wide((row) => (
            <TwoLines under={row.error}>{row.url ?? "Hidden from a read-only key"}</TwoLines>
          )),
          State: (row) => <Status is={row.state} />,
          Waiting: numeric((row) => count(row.waiting)),
          "Last taken": (row) => (row.deliveredAt ? <Ago at={row.deliveredAt} /> : "Never"),
          Actions: (row) => <Actions tenant={tenant} webhook={row} />,
        }}
      />
    </Card>
  );
}

function Add({ tenant }: { tenant: string }): ReactNode {
  return (
    <FormDialog
      label="Add a webhook"
      submit="Add"
      run={async (entries) => {
        const events = entries.texts("events") as Event[];
        if (events.length === 0) throw new Error("Choose what it is told of.");
        const { id, secret } = await call("POST /tenants/:tenant/webhooks", {
          params: { tenant },
          body: {
            id: entries.text("id"),
            url: entries.text("url"),
            events,
            digestHour: entries.whole("hour"),
          },
        });
        showSecret(`Signing secret of ${id}`, secret);
      }}
    >
      <Input label="Name" name="id" required hint="Such as erp" />
      <Input label="Hour of the digest" name="hour" defaultValue={8} hint="In the seller's time zone" />
      <Input label="Address" name="url" type="url" required wide />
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
    if (error !== null) throw new Error(`The test message was not taken: ${error}`);
    return "The test message was taken.";
  }
  return (
    <>
      {state !== "ok" && (
        <Action
          run={() => call("POST /tenants/:tenant/webhooks/:id/retry", { params }).then(() => "Trying again.")}
        >
          Retry
        </Action>
      )}
      <Action run={test}>Test</Action>
      <FormDialog
        label="Edit"
        title={`Webhook ${id}`}
        submit="Save"
        run={(entries) =>
          call("PATCH /tenants/:tenant/webhooks/:id", { params, body: { url: entries.text("url") } }).then(
            () => "Saved.",
          )
        }
      >
        <Input
          label="Address"
          name="url"
          type="url"
          defaultValue={url ?? ""}
          required
          wide
          hint="It keeps its secret and its waiting messages."
        />
      </FormDialog>
      <Action
        ask={{
          title: `Delete ${id}?`,
          yes: "Delete",
          danger: true,
          body: `The messages that wait for it (${count(waiting)}) go with it.`,
        }}
        run={() => call("DELETE /tenants/:tenant/webhooks/:id", { params }).then(() => `${id} is deleted.`)}
      >
        Delete
      </Action>
    </>
  );
}
