import type { ReactNode } from "react";

import { count, NONE, plural, words } from "../format";
import { Figures, Notice } from "../ui/basics";
import { Table, wide } from "../ui/table";
import { PreviewRows, type Preview } from "./changes";
import { FIELD_NAMES, withFieldNames } from "./reading";

export function FilePreview({ preview }: { preview: Preview }): ReactNode {
  const { columns, largePriceMoves, zeroedFigures, newWarehouses } = preview;
  const warnings = [
    ...(largePriceMoves > 0
      ? [
          `${plural(largePriceMoves, "price")} would move a long way. Check that the file is read as it is meant.`,
        ]
      : []),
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
      <PreviewRows preview={preview} />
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
