import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, type Seller } from "../api";
import { dateTime, duration } from "../format";
import { ImportList } from "../imports/import-list";
import { withFieldNames } from "../imports/reading";
import { sellerHref } from "../router";
import { ExchangeRates } from "../rules/exchange-rates";
import { Action, DialogButton } from "../ui/actions";
import { Card, Figures, Loaded, Notice, Page } from "../ui/basics";
import { Health, nextRunOf, when } from "./health";
import { callsUs, kindOf, KINDS, type Source } from "./kinds";
import { OneCSetup } from "./one-c-setup";
import type { Saved, Settings } from "./settings";
import { EditSourceForm, saveSource } from "./source-form";

interface Props {
  readonly tenant: string;
  readonly source: Source;
}

export function SourcePage({ seller, id }: { seller: Seller; id: string }): ReactNode {
  const tenant = seller.id;
  // The list, as asking for a source that has just been deleted would be an error.
  const query = useApi("GET /tenants/:tenant/sources", { params: { tenant } }, LIVE_MS);
  const all = <a href={sellerHref(tenant, "sources")}>All sources</a>;
  return (
    <Loaded query={query}>
      {({ items }) => {
        const source = items.find((each) => each.id === id);
        if (!source) return <Page title={query.isFetching ? id : "There is no such source"} about={all} />;
        const { hint } = KINDS[kindOf(source)];
        return (
          <Page
            title={`Source ${id}`}
            about={
              <>
                {hint} {all}
              </>
            }
            actions={<Controls tenant={tenant} source={source} />}
          >
            <Trouble source={source} />
            <Card title="Last run" about={source.summary && withFieldNames(source.summary)}>
              <Figures
                of={{
                  Health: <Health source={source} />,
                  "Last run": when(source.lastRunAt),
                  "Data from": when(source.freshAt),
                  "Next run": nextRunOf(source),
                }}
              />
            </Card>
            {callsUs(source) && <OneCSetup tenant={tenant} />}
            {kindOf(source) === "rates" ? (
              <ExchangeRates seller={seller} />
            ) : (
              <Card title="Changes" about="Newest first. What a source leaves out keeps its stored value.">
                <ImportList tenant={tenant} source={id} />
              </Card>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}

function Trouble({ source }: { source: Source }): ReactNode {
  const { health, fault, failingSince, settings } = source;
  return (
    <>
      {health === "paused" && (
        <Notice tone="warn">It is paused. What it last brought still applies, and is going stale.</Notice>
      )}
      {fault && (
        <Notice tone="bad">
          {withFieldNames(fault)}
          {failingSince && `\nIt has been failing since ${dateTime(failingSince)}.`}
          {health === "failing" && !callsUs(source) && " It tries again by itself."}
        </Notice>
      )}
      {health === "quiet" && (
        <Notice tone="warn">
          It has brought nothing new for over {duration((settings as Saved).quietAfterSeconds ?? 0)}. Check
          that the seller&apos;s system still exports.
        </Notice>
      )}
    </>
  );
}

function Controls({ tenant, source }: Props): ReactNode {
  const { id, health, settings } = source;
  const params = { tenant, source: id };
  const isPaused = health === "paused";
  return (
    <>
      {!isPaused && !callsUs(source) && (
        <Action
          variant="primary"
          run={() =>
            call("POST /tenants/:tenant/sources/:source/run", { params }).then(() => `${id} runs now.`)
          }
        >
          Run now
        </Action>
      )}
      <Action
        run={async () => {
          await saveSource(tenant, id, { ...(settings as Settings), paused: !isPaused });
          return `${id} is ${isPaused ? "resumed" : "paused"}.`;
        }}
      >
        {isPaused ? "Resume" : "Pause"}
      </Action>
      <DialogButton label="Edit" title={`Source ${id}`}>
        <EditSourceForm tenant={tenant} source={source} />
      </DialogButton>
      <Action
        ask={{
          title: `Delete ${id}?`,
          yes: "Delete source",
          danger: true,
          body: `What it has written stays, and is no longer kept current.${callsUs(source) ? " 1C's next call adds it again, with no settings, unless you revoke its key." : ""}`,
        }}
        run={async () => {
          await call("DELETE /tenants/:tenant/sources/:source", { params });
          location.hash = sellerHref(tenant, "sources");
          return `${id} is deleted.`;
        }}
      >
        Delete
      </Action>
    </>
  );
}
