import { useState, type ReactNode } from "react";

import { PAGE_SIZE, useMe, type Paged, type Paging } from "../api";
import { t } from "../language/text";
import type { Needs } from "../permissions";
import { Empty, Loaded } from "./basics";

type Cell<Row> = (row: Row) => ReactNode;

/** The cells by their headings, from left to right. `Actions` keeps to the right, and its heading is hidden. */
export type Columns<Row> = Readonly<Record<string, Cell<Row>>>;

const styled =
  (className: string) =>
  <Row,>(cell: Cell<Row>): Cell<Row> =>
    Object.assign((row: Row) => cell(row), { className });

/** A column that keeps to the right. */
export const numeric = styled("number");
/** The column that takes the room that is left. */
export const wide = styled("wide");

const classOf = (heading: string, cell: object): string | undefined =>
  heading === "Actions" ? "actions" : (cell as { className?: string }).className;

interface Layout<Row> {
  readonly columns: Columns<Row>;
  /** Needed where rows can be ticked or their cells have state. By default a row's position. */
  readonly keyOf?: (row: Row) => string | number;
  readonly empty?: ReactNode;
  /** Adds checkboxes, and a bar with these actions for the ticked rows. */
  readonly bulk?: (rows: readonly Row[]) => ReactNode;
  /** What those actions need. By default `settings`. */
  readonly bulkNeeds?: Needs;
  /** Adds checkboxes for a selection that is kept elsewhere, and so may reach beyond this page. */
  readonly selection?: Selection<Row>;
  /** A row to mark. A Table turns to its page whenever this is another object. */
  readonly current?: Row;
}

interface Selection<Row> {
  readonly has: (row: Row) => boolean;
  readonly tick: (rows: readonly Row[], on: boolean) => void;
}

function Rows<Row>({
  rows,
  paging,
  columns,
  keyOf = (row) => rows.indexOf(row),
  empty,
  selection,
  current,
  ...layout
}: Layout<Row> & { rows: readonly Row[]; paging: Paging }): ReactNode {
  const bulk = useMe().may(layout.bulkNeeds ?? "settings") && layout.bulk;
  const [keys, setKeys] = useState<readonly (string | number)[]>([]);
  // Only rows in sight count, so nothing is done to one that has left the page.
  const ticked = rows.filter(selection?.has ?? ((row) => keys.includes(keyOf(row))));
  const tickHere = (these: readonly Row[], on: boolean): void =>
    setKeys((on ? [...ticked, ...these] : ticked.filter((each) => !these.includes(each))).map(keyOf));
  const tick = selection?.tick ?? (bulk && tickHere);
  return (
    <>
      {rows.length === 0 ? (
        <Empty>{empty}</Empty>
      ) : (
        <div className="scroll">
          <table>
            <thead>
              <tr>
                {tick && (
                  <th className="tick">
                    <input
                      type="checkbox"
                      aria-label={t("Select all on this page")}
                      checked={ticked.length === rows.length}
                      onChange={({ target }) => tick(rows, target.checked)}
                    />
                  </th>
                )}
                {Object.entries(columns).map(([heading, cell]) => (
                  <th key={heading} scope="col" className={classOf(heading, cell)}>
                    {heading === "Actions" ? (
                      <span className="unseen">{t("Actions")}</span>
                    ) : (
                      <span>{heading}</span>
                    )}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <tr
                  key={keyOf(row)}
                  aria-current={(current !== undefined && keyOf(current) === keyOf(row)) || undefined}
                >
                  {tick && (
                    <td className="tick">
                      <input
                        type="checkbox"
                        aria-label={t("Select {row}", { row: keyOf(row) })}
                        checked={ticked.includes(row)}
                        onChange={({ target }) => tick([row], target.checked)}
                      />
                    </td>
                  )}
                  {Object.entries(columns).map(([heading, cell]) => (
                    <td key={heading} className={classOf(heading, cell)}>
                      {cell(row)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {bulk && ticked.length > 0 && (
        <div className="bulk row" role="group" aria-label={t("Selected rows")}>
          <strong>{t("{selected, number} selected", { selected: ticked.length })}</strong>
          {bulk(ticked)}
        </div>
      )}
      {(paging.previous ?? paging.next) && (
        <nav className="pager row" aria-label={t("Pages")}>
          <span className="quiet">{t("Page {number}", { number: paging.number })}</span>
          <button type="button" disabled={!paging.previous} onClick={paging.previous}>
            {t("Previous")}
          </button>
          <button type="button" disabled={!paging.next} onClick={paging.next}>
            {t("Next")}
          </button>
        </nav>
      )}
    </>
  );
}

/** Rows that are all at hand, a page at a time. */
export function Table<Row>({ rows, ...layout }: Layout<Row> & { rows: readonly Row[] }): ReactNode {
  const [wanted, setNumber] = useState(1);
  const [turnedTo, setTurnedTo] = useState<Row>();
  const { current, keyOf } = layout;
  if (current !== undefined && current !== turnedTo) {
    const index = rows.findIndex((row) => keyOf?.(row) === keyOf?.(current));
    setTurnedTo(current);
    if (index >= 0) setNumber(Math.floor(index / PAGE_SIZE) + 1);
  }
  const last = Math.max(1, Math.ceil(rows.length / PAGE_SIZE));
  const number = Math.min(wanted, last);
  const paging = {
    number,
    previous: number > 1 ? () => setNumber(number - 1) : undefined,
    next: number < last ? () => setNumber(number + 1) : undefined,
  };
  return <Rows {...layout} rows={rows.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE)} paging={paging} />;
}

/** Rows that are read from the API. */
export function PagedTable<Row>({ list, ...layout }: Layout<Row> & { list: Paged<Row> }): ReactNode {
  return (
    <Loaded query={list.query}>
      {({ items }) =>
        list.paging ? (
          <Rows {...layout} rows={items} paging={list.paging} />
        ) : (
          <Table {...layout} rows={items} />
        )
      }
    </Loaded>
  );
}
