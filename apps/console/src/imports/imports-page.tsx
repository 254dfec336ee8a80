import type { ReactNode } from "react";

import { LIVE_MS, usePaged, type Item, type Seller } from "../api";
import { count, dateTime } from "../format";
import { Card, Page, Status, TwoLines } from "../ui/basics";
import { inform } from "../ui/overlays";
import { PagedTable, wide } from "../ui/table";
import { FileImport } from "./file-import";
import { RowErrors } from "./preview";

function outcomeOf(row: Item<"GET /tenants/:tenant/imports">): ReactNode {
  if (row.status === "running")
    return <progress aria-label="Progress" max={row.products} value={row.savedProducts} />;
  if (row.errors.length > 0)
    return (
      <button type="button" onClick={() => inform("Why it was refused", <RowErrors errors={row.errors} />)}>
        Show the errors
      </button>
    );
  const zeroed = row.zeroedFigures > 0 ? `, ${count(row.zeroedFigures)} zeroed as missing` : "";
  return (
    row.message ??
    `${count(row.newProducts)} new, ${count(row.changedProducts)} changed, ${count(row.unchangedProducts)} unchanged${zeroed}`
  );
}

export function ImportsPage({ seller }: { seller: Seller }): ReactNode {
  const list = usePaged(
    "GET /tenants/:tenant/imports",
    { params: { tenant: seller.id }, query: { limit: 20 } },
    LIVE_MS,
  );
  return (
    <Page title="Imports" about="Products, prices and stock from the seller's files.">
      <FileImport seller={seller} />
      <Card title="Earlier imports">
        <PagedTable
          list={list}
          keyOf={({ id }) => id}
          empty="No file has been imported."
          columns={{
            File: (row) => (
              <TwoLines under={row.profile && `Profile ${row.profile}`}>{row.fileName ?? row.id}</TwoLines>
            ),
            Status: (row) => <Status is={row.status} />,
            Outcome: wide(outcomeOf),
            By: (row) => row.startedBy,
            Started: (row) => dateTime(row.startedAt),
          }}
        />
      </Card>
    </Page>
  );
}
