import { useEffect, type ReactNode } from "react";

import { LIVE_MS, useApi, usePaged, type Item } from "../api";
import { count, dateTime } from "../format";
import { hrefOf } from "../router";
import { Revert } from "../rules/price-changes";
import { Status, TwoLines } from "../ui/basics";
import { inform } from "../ui/overlays";
import { PagedTable, wide } from "../ui/table";
import { RowErrors } from "./preview";
import { withFieldNames } from "./reading";

type Import = Item<"GET /tenants/:tenant/imports">;

function outcomeOf(row: Import): ReactNode {
  if (row.status === "running")
    // A source's total is known only at its end.
    return (
      <progress
        aria-label="Progress"
        {...(row.products > 0 && { max: row.products, value: row.savedProducts })}
      />
    );
  const zeroed = row.zeroedFigures > 0 ? `, ${count(row.zeroedFigures)} zeroed as missing` : "";
  const remarks = [row.message ?? [], row.notices].flat().map(withFieldNames);
  if (row.status !== "done") return row.errors.length > 0 ? "Nothing was written." : remarks[0];
  return (
    <TwoLines
      under={remarks.map((remark) => (
        <div key={remark}>{remark}</div>
      ))}
    >
      {count(row.newProducts)} new, {count(row.changedProducts)} changed, {count(row.unchangedProducts)}{" "}
      unchanged
      {zeroed}
    </TwoLines>
  );
}

function Errors({ status, errors }: Import): ReactNode {
  const [label, title] =
    status === "done"
      ? ["Show what was skipped", "What was skipped"]
      : ["Show the errors", "Why it was refused"];
  return (
    errors.length > 0 && (
      <button type="button" onClick={() => inform(title, <RowErrors errors={errors} />)}>
        {label}
      </button>
    )
  );
}

/** A seller's imports, or only those that one source brought. */
export function ImportList({ tenant, source }: { tenant: string; source?: string }): ReactNode {
  const params = { tenant };
  const list = usePaged("GET /tenants/:tenant/imports", { params, query: { limit: 20, source } }, LIVE_MS);
  // It reads months of history, so it is asked again only when another import has ended.
  const { data: priceChanges, refetch } = useApi("GET /tenants/:tenant/price-changes", { params }, false);
  const lastChanging = list.query.data?.items.find((row) => row.endedAt && row.changedProducts > 0)?.id;
  useEffect(() => {
    if (lastChanging) void refetch();
  }, [lastChanging, refetch]);
  return (
    <PagedTable
      list={list}
      keyOf={({ id }) => id}
      empty={source ? "It has brought nothing yet." : "No file has been imported."}
      columns={{
        File: (row) => (
          <TwoLines under={row.profile && `Profile ${row.profile}`}>{row.fileName ?? row.id}</TwoLines>
        ),
        Status: (row) => <Status is={row.status} />,
        Outcome: wide(outcomeOf),
        ...(!source && { By: (row: Import) => row.startedBy }),
        Started: (row) => dateTime(row.startedAt),
        Actions(row) {
          const repriced = priceChanges?.items.find(({ change }) => change === row.id);
          return (
            <>
              <Errors {...row} />
              {repriced && <Revert tenant={tenant} change={repriced} label="Revert prices" />}
              {row.status !== "refused" && row.newProducts + row.changedProducts + row.zeroedFigures > 0 && (
                <a className="button" href={hrefOf(["sellers", tenant, "history"], { change: row.id })}>
                  See changes
                </a>
              )}
            </>
          );
        },
      }}
    />
  );
}
