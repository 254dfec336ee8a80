import { capitalize } from "es-toolkit";
import type { ReactNode } from "react";

import { call, useApi, type Item, type Seller } from "../api";
import { count, dateTime, words } from "../format";
import { t } from "../language/text";
import { showReverted } from "../preview/undo";
import { hrefOf } from "../router";
import { Action } from "../ui/actions";
import { numeric, PagedTable, wide } from "../ui/table";

interface RevertProps {
  readonly tenant: string;
  readonly change: Item<"GET /tenants/:tenant/price-changes">;
  readonly label?: string;
}

export function Revert({
  tenant,
  change: { change, rows, at },
  label = t("Revert"),
}: RevertProps): ReactNode {
  async function revert(): Promise<void> {
    showReverted([
      await call("POST /tenants/:tenant/price-changes/:change/revert", { params: { tenant, change } }),
    ]);
  }
  return (
    <Action
      needs="prices"
      ask={{
        title: t("Revert this change?"),
        yes: t("Revert"),
        danger: true,
        body: t(
          "The prices and rules in {n, plural, one {# row} other {# rows}} go back to what they were before {at}, and live listings follow. Stock, and values edited since, stay as they are.",
          { n: rows, at: dateTime(at) },
        ),
      }}
      run={revert}
    >
      {label}
    </Action>
  );
}

export function PriceChanges({ seller }: { seller: Seller }): ReactNode {
  const tenant = seller.id;
  const changes = useApi("GET /tenants/:tenant/price-changes", { params: { tenant } });
  return (
    <PagedTable
      list={{ query: changes }}
      keyOf={({ change }) => change}
      empty={t("No price or price rule has been changed.")}
      columns={{
        [t("When")]: ({ at }) => dateTime(at),
        [t("What")]: wide((row) => (
          <>
            {capitalize(row.tables.split(", ").map(words).join(", "))}{" "}
            <a
              href={hrefOf(["sellers", tenant, "history"], { change: row.change })}
              title={t("See what it changed")}
            >
              {row.change}
            </a>
          </>
        )),
        [t("Rows")]: numeric(({ rows }) => count(rows)),
        [t("By")]: ({ actor }) => actor,
        Actions: (row) => <Revert tenant={tenant} change={row} />,
      }}
    />
  );
}
