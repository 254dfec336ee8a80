import type { ReactNode } from "react";

import { call, LIVE_MS, useApi, type Seller } from "../api";
import { dateTime, duration } from "../format";
import { ImportList } from "../imports/import-list";
import { withFieldNames } from "../imports/reading";
import { t } from "../language/text";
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
  const all = <a href={sellerHref(tenant, "sources")}>{t("All sources")}</a>;
  return (
    <Loaded query={query}>
      {({ items }) => {
        const source = items.find((each) => each.id === id);
        if (!source) return <Page title={query.isFetching ? id : t("There is no such source")} about={all} />;
        const { hint } = KINDS[kindOf(source)];
        return (
          <Page
            title={t("Source {id}", { id })}
            about={
              <>
                {hint} {all}
              </>
            }
            actions={<Controls tenant={tenant} source={source} />}
          >
            <Trouble source={source} />
            <Card title={t("Last run")} about={source.summary && withFieldNames(source.summary)}>
              <Figures
                of={{
                  [t("Health")]: <Health source={source} />,
                  [t("Last run")]: when(source.lastRunAt),
                  [t("Data from")]: when(source.freshAt),
                  [t("Next run")]: nextRunOf(source),
                }}
              />
            </Card>
            {callsUs(source) && <OneCSetup tenant={tenant} />}
            {kindOf(source) === "rates" ? (
              <ExchangeRates seller={seller} />
            ) : (
              <Card
                title={t("Changes")}
                about={t("Newest first. What a source leaves out keeps its stored value.")}
              >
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
        <Notice tone="warn">
          {t("It is paused. What it last brought still applies, and is going stale.")}
        </Notice>
      )}
      {fault && (
        <Notice tone="bad">
          {withFieldNames(fault)}
          {failingSince && `\n${t("It has been failing since {time}.", { time: dateTime(failingSince) })}`}
          {health === "failing" && !callsUs(source) && ` ${t("It tries again by itself.")}`}
        </Notice>
      )}
      {health === "quiet" && (
        <Notice tone="warn">
          {t(
            "It has brought nothing new for over {duration}. Check that the seller's system still exports.",
            { duration: duration((settings as Saved).quietAfterSeconds ?? 0) },
          )}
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
            call("POST /tenants/:tenant/sources/:source/run", { params }).then(() =>
              t("{id} runs now.", { id }),
            )
          }
        >
          {t("Run now")}
        </Action>
      )}
      <Action
        run={async () => {
          await saveSource(tenant, id, { ...(settings as Settings), paused: !isPaused });
          return isPaused ? t("{id} is resumed.", { id }) : t("{id} is paused.", { id });
        }}
      >
        {isPaused ? t("Resume") : t("Pause")}
      </Action>
      <DialogButton label={t("Edit")} title={t("Source {id}", { id })}>
        <EditSourceForm tenant={tenant} source={source} />
      </DialogButton>
      <Action
        ask={{
          title: t("Delete {id}?", { id }),
          yes: t("Delete source"),
          danger: true,
          body: callsUs(source)
            ? t(
                "What it has written stays, and is no longer kept current. 1C's next call adds it again, with no settings, unless you revoke its key.",
              )
            : t("What it has written stays, and is no longer kept current."),
        }}
        run={async () => {
          await call("DELETE /tenants/:tenant/sources/:source", { params });
          location.hash = sellerHref(tenant, "sources");
          return t("{id} is deleted.", { id });
        }}
      >
        {t("Delete")}
      </Action>
    </>
  );
}
