import type { ReactNode } from "react";

import type { Reply } from "../api";
import { count, money, NONE, plural, words } from "../format";
import { Figures, Notice } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { FIELD_NAMES, withFieldNames } from "./reading";

export type Preview = Reply<"POST /tenants/:tenant/imports/preview">;

export function FilePreview({ preview }: { preview: Preview }): ReactNode {
  const { rows, columns, currency, zeroedFigures, newWarehouses } = preview;
  const warnings = [
    ...(zeroedFigures > 0
      ? [`${plural(zeroedFigures, "stock figure")} will go to zero, as the file lacks them.`]
      : []),
    ...(newWarehouses.length > 0 ? [`It adds the warehouse ${newWarehouses.join(", ")}.`] : []),
    ...preview.notices.map(withFieldNames),
  ];
  return (
    <>
      <Figures
        of={{
          Products: count(preview.products),
          New: count(preview.newProducts),
          Changed: count(preview.changedProducts),
          Unchanged: count(preview.unchangedProducts),
          "Stock figures": count(preview.figures),
        }}
      />
      <div className="stack">
        <p>
          {columns.map(
            ({ header, field }, at) =>
              header && (
                <span key={at} className="change">
                  <code>{header}</code>{" "}
                  {field ? `→ ${FIELD_NAMES[field] ?? field}` : <span className="quiet">is not read</span>}
                </span>
              ),
          )}
        </p>
        {warnings.length > 0 && <Notice tone="warn">{warnings.join("\n")}</Notice>}
      </div>
      <Table
        rows={rows}
        empty="The file has no products."
        columns={{
          Line: (row) => <span className="quiet">{row.line}</span>,
          SKU: (row) => row.sku,
          Title: wide((row) => row.title ?? NONE),
          Barcode: (row) => row.barcode ?? NONE,
          Price: numeric((row) => money(row.priceMinor, currency)),
          Cost: numeric((row) => money(row.costMinor, currency)),
          "On hand": numeric((row) => count(row.onHand)),
          Warehouse: (row) => row.warehouse,
        }}
      />
    </>
  );
}

export function RowErrors({ errors }: { errors: readonly { at: string; detail: string }[] }): ReactNode {
  return (
    <Table
      rows={errors}
      columns={{
        Where: ({ at }) => words(at) || NONE,
        Cause: wide(({ detail }) => withFieldNames(detail)),
      }}
    />
  );
}
