import { useEffect, type ReactNode } from "react";

import { LIVE_MS, useApi, usePaged, type Item } from "../api";
import { dateTime } from "../format";
import { t } from "../language/text";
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
        aria-label={t("Progress")}
        {...(row.products > 0 && { max: row.products, value: row.savedProducts })}
      />
    );
  const tally = {
    added: row.newProducts,
    changed: row.changedProducts,
    same: row.unchangedProducts,
    zeroed: row.zeroedFigures,
  };
  const remarks = [row.message ?? [], row.notices].flat().map(withFieldNames);
  if (row.status !== "done") return row.errors.length > 0 ? t("Nothing was written.") : remarks[0];
  return (
    <TwoLines
      under={remarks.map((remark) => (
        <div key={remark}>{remark}</div>
      ))}
    >
      {tally.zeroed > 0
        ? t(
            "{added, number} new, {changed, number} changed, {same, number} unchanged, {zeroed, number} zeroed as missing",
            tally,
          )
        : t("{added, number} new, {changed, number} changed, {same, number} unchanged", tally)}
    </TwoLines>
  );
}

function Errors({ status, errors }: Import): ReactNode {
  const [label, title] =
    status === "done"
      ? [t("Show what was skipped"), t("What was skipped")]
      : [t("Show the errors"), t("Why it was refused")];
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
      empty={source ? t("It has brought nothing yet.") : t("No file has been imported.")}
      columns={{
        [t("File")]: (row) => (
          <TwoLines under={row.profile && t("Profile {id}", { id: row.profile })}>
            {row.fileName ?? row.id}
          </TwoLines>
        ),
        [t("Status")]: (row) => <Status is={row.status} />,
        [t("Outcome")]: wide(outcomeOf),
        ...(!source && { [t("By")]: (row: Import) => row.startedBy }),
        [t("Started")]: (row) => dateTime(row.startedAt),
        Actions(row) {
          const repriced = priceChanges?.items.find(({ change }) => change === row.id);
          return (
            <>
              <Errors {...row} />
              {repriced && <Revert tenant={tenant} change={repriced} label={t("Revert prices")} />}
              {row.status !== "refused" && row.newProducts + row.changedProducts + row.zeroedFigures > 0 && (
                <a className="button" href={hrefOf(["sellers", tenant, "history"], { change: row.id })}>
                  {t("See changes")}
                </a>
              )}
            </>
          );
        },
      }}
    />
  );
}
