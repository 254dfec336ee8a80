import type { ReactNode } from "react";

import { LIVE_MS, useApi, type Seller } from "../api";
import { NONE } from "../format";
import { withFieldNames } from "../imports/reading";
import { t } from "../language/text";
import { sellerHref } from "../router";
import { DialogButton } from "../ui/actions";
import { Card, Page, TwoLines } from "../ui/basics";
import { PagedTable, wide } from "../ui/table";
import { Health, nextRunOf, when } from "./health";
import { kindOf, KINDS } from "./kinds";
import { NewSourceForm } from "./source-form";

export function SourcesPage({ seller: { id: tenant } }: { seller: Seller }): ReactNode {
  const query = useApi("GET /tenants/:tenant/sources", { params: { tenant } }, LIVE_MS);
  return (
    <Page
      title={t("Sources")}
      about={t("The seller's own systems, which keep its catalog current with no uploads.")}
      actions={
        query.data && (
          <DialogButton label={t("Add a source")} variant="primary">
            <NewSourceForm tenant={tenant} taken={query.data.items.map(({ id }) => id)} />
          </DialogButton>
        )
      }
    >
      <Card title={t("All sources")}>
        <PagedTable
          list={{ query }}
          keyOf={({ id }) => id}
          empty={t("There are none. Add 1C, MoySklad, a file at a URL, or a bank's exchange rates.")}
          columns={{
            [t("Source")]: (source) => (
              <TwoLines under={KINDS[kindOf(source)].label}>
                <a href={sellerHref(tenant, "sources", source.id)}>{source.id}</a>
              </TwoLines>
            ),
            [t("Health")]: (source) => <Health source={source} />,
            [t("Outcome")]: wide(({ fault, summary }) => withFieldNames(fault ?? summary ?? NONE)),
            [t("Last run")]: ({ lastRunAt }) => when(lastRunAt),
            [t("Next run")]: nextRunOf,
          }}
        />
      </Card>
    </Page>
  );
}
