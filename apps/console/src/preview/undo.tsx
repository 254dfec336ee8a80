import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { call, useMe, type Reply } from "../api";
import { money } from "../format";
import { t } from "../language/text";
import { SOME_RULE } from "../permissions";
import { Action } from "../ui/actions";
import { Notice, TwoLines } from "../ui/basics";
import { inform } from "../ui/overlays";
import { numeric, Table } from "../ui/table";

type Outcome = Reply<"POST /tenants/:tenant/price-changes/:change/revert">;
type RuleSets = Reply<"POST /config/changes/:change/revert">["ruleSets"];

/** An operator undoes an applied file for all of its sellers, and a seller's key for its own. */
export function Undo(props: { change: string; tenants: readonly string[]; label: string }): ReactNode {
  const { change, tenants, label } = props;
  const { tenant } = useMe();
  async function undo(): Promise<void> {
    if (tenant === null) {
      const { sellers, ruleSets } = await call("POST /config/changes/:change/revert", { params: { change } });
      showReverted(sellers, ruleSets);
    } else {
      const params = { tenant, change };
      showReverted([await call("POST /tenants/:tenant/price-changes/:change/revert", { params })]);
    }
  }
  return (
    <Action
      needs={tenant === null ? "settings" : SOME_RULE}
      ask={{
        title: t("Revert this change?"),
        yes: t("Revert the change"),
        danger: true,
        body: (
          <>
            <p>
              {t(
                "The settings go back to what they were before it, and live listings follow. A setting that has been edited since stays as it is.",
              )}
            </p>
            {tenants.length > 0 && <p>{t("Sellers: {tenants}", { tenants: tenants.join(", ") })}</p>}
          </>
        ),
      }}
      run={undo}
    >
      {label}
    </Action>
  );
}

export function showReverted(sellers: readonly Outcome[], ruleSets: RuleSets = []): void {
  const reverted = sumBy(sellers, (each) => each.reverted) + ruleSets.filter((set) => set.reverted).length;
  const skipped = sumBy(sellers, (each) => each.skipped);
  const warnings = [
    ...(skipped > 0
      ? [t("Values that stayed, as they were edited or reverted since: {skipped, number}.", { skipped })]
      : []),
    ...ruleSets
      .filter((set) => !set.reverted)
      .map(({ name }) =>
        t("The rule set {name} stayed, as it has changed since or a seller still follows it.", { name }),
      ),
    ...new Set(sellers.flatMap(({ notes }) => notes)),
  ];
  inform(
    reverted > 0 ? t("Reverted") : t("Nothing was reverted"),
    <>
      {reverted > 0 && <p>{t("Values that went back: {reverted, number}.", { reverted })}</p>}
      {warnings.length > 0 && <Notice tone="warn">{warnings.join("\n")}</Notice>}
      <Table
        rows={sellers.flatMap(({ orders }) => orders)}
        empty={t("No order for these listings has come in since the change.")}
        columns={{
          [t("Order since the change")]: (row) => <TwoLines under={row.account}>{row.order}</TwoLines>,
          [t("SKU")]: (row) => `${row.quantity} × ${row.sku}`,
          [t("Paid each")]: numeric((row) => money(row.unitPriceMinor, row.currency)),
        }}
      />
    </>,
  );
}
