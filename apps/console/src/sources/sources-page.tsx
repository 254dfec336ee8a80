import type { ReactNode } from "react";

import { LIVE_MS, useApi, type Seller } from "../api";
import { NONE } from "../format";
import { withFieldNames } from "../imports/reading";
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
      title="Sources"
      about="The seller's own systems, which keep its catalog current with no uploads."
      actions={
        query.data && (
          <DialogButton label="Add a source" variant="primary">
            <NewSourceForm tenant={tenant} taken={query.data.items.map(({ id }) => id)} />
          </DialogButton>
        )
      }
    >
      <Card title="All sources">
        <PagedTable
          list={{ query }}
          keyOf={({ id }) => id}
          empty="There are none. Add 1C, MoySklad, a file at a URL, or a bank's exchange rates."
          columns={{
            Source: (source) => (
              <TwoLines under={KINDS[kindOf(source)].label}>
                <a href={sellerHref(tenant, "sources", source.id)}>{source.id}</a>
              </TwoLines>
            ),
            Health: (source) => <Health source={source} />,
            Outcome: wide(({ fault, summary }) => withFieldNames(fault ?? summary ?? NONE)),
            "Last run": ({ lastRunAt }) => when(lastRunAt),
            "Next run": nextRunOf,
          }}
        />
      </Card>
    </Page>
  );
}
