import type { ReactNode } from "react";

import { count, NONE, words } from "../format";
import { t } from "../language/text";
import { Figures, Notice } from "../ui/basics";
import { Table, wide } from "../ui/table";
import { PreviewRows, type Preview } from "./changes";
import { FIELD_NAMES, withFieldNames } from "./reading";

export function FilePreview({ preview }: { preview: Preview }): ReactNode {
  const { columns, largePriceMoves, zeroedFigures, newWarehouses } = preview;
  const warnings = [
    ...(largePriceMoves > 0
      ? [
          t(
            "{n, plural, one {# price} other {# prices}} would move a long way. Check that the file is read as it is meant.",
            { n: largePriceMoves },
          ),
        ]
      : []),
    ...(zeroedFigures > 0
      ? [
          t(
            "{n, plural, one {# stock figure} other {# stock figures}} will go to zero, as the file lacks them.",
            { n: zeroedFigures },
          ),
        ]
      : []),
    ...(newWarehouses.length > 0
      ? [t("It adds the warehouse {newWarehouses}.", { newWarehouses: newWarehouses.join(", ") })]
      : []),
    ...preview.notices.map(withFieldNames),
  ];
  return (
    <>
      <Figures
        of={{
          [t("Products")]: count(preview.products),
          [t("New")]: count(preview.newProducts),
          [t("Changed")]: count(preview.changedProducts),
          [t("Unchanged")]: count(preview.unchangedProducts),
          [t("Stock figures")]: count(preview.figures),
        }}
      />
      <div className="stack">
        <p>
          {columns.map(
            ({ header, field }, at) =>
              header && (
                <span key={at} className="change">
                  <code>{header}</code>{" "}
                  {field ? (
                    `→ ${FIELD_NAMES[field] ?? field}`
                  ) : (
                    <span className="quiet">{t("is not read")}</span>
                  )}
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
        [t("Where")]: ({ at }) =>
          /^line \d+$/.test(at) ? t("Line {line}", { line: at.slice("line ".length) }) : words(at) || NONE,
        [t("Cause")]: wide(({ detail }) => withFieldNames(detail)),
      }}
    />
  );
}
