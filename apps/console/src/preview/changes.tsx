import { chunk } from "es-toolkit";
import type { ReactNode } from "react";

import { useAccounts, useSellers, type Item, type Seller } from "../api";
import { count, dateTime, money, NONE, percent, words } from "../format";
import { t } from "../language/text";
import { writeNumber } from "../typed-numbers";
import { Card, TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { SETTING_LABELS } from "./setting-labels";
import type { SettingChange } from "./types";

type Band = Item<"GET /tenants/:tenant/accounts/:account/markup-bands">;
type Mapping = Item<"GET /tenants/:tenant/accounts/:account/warehouse-mappings">;
type Holiday = Item<"GET /tenants/:tenant/holidays">;

const PLACES = new Map<string, (id: string) => string>([
  ["ruleSets", (id) => t("Rule set {id}", { id })],
  ["marketplaces", (id) => t("Marketplace {id}", { id })],
  ["accounts", (id) => t("Account {id}", { id })],
  ["warehouses", (id) => t("Warehouse {id}", { id })],
  ["sources", (id) => t("Source {id}", { id })],
  ["listings", (id) => t("Offer {id}", { id })],
  ["tags", (id) => t("Tag {id}", { id })],
  ["brands", (id) => t("Brand {id}", { id })],
]);

/** A path is pairs of a group and an id, and then a setting, unless the whole of the last one changes. */
function describe({ tenant, path }: SettingChange): { places: string[]; field?: string } {
  const isEveryAccount = tenant === null && path[2] === "everyAccount";
  const pairs = chunk(isEveryAccount ? path.toSpliced(2, 1) : path, 2);
  const places = pairs.flatMap(([group = "", id]) =>
    id === undefined ? [] : (PLACES.get(group)?.(id) ?? `${group}.${id}`),
  );
  return {
    places: tenant === null ? places : [t("Seller {tenant}", { tenant }), ...places],
    field: pairs.find((pair) => pair.length === 1)?.[0],
  };
}

export function Changes({ changes, hasLines }: { changes: SettingChange[]; hasLines: boolean }): ReactNode {
  const sellers = useSellers().data;
  const shown = (change: SettingChange, side: "from" | "to"): ReactNode => {
    const { tenant, path, [side]: value } = change;
    const { field = "" } = describe(change);
    const seller = sellers?.find(({ id }) => id === tenant);
    if (!seller || !field.endsWith("Minor") || typeof value !== "number" || path[0] !== "accounts")
      return linesOf(field, value, seller).map((line) => <div key={line}>{line}</div>);
    const switched = changes.find(
      (each) => each.tenant === tenant && each.path.join() === `accounts,${path[1]},currency`,
    );
    return switched ? (
      money(value, (switched[side] as string | null) ?? seller.currency)
    ) : (
      <AccountAmount seller={seller} account={path[1]} amountMinor={value} />
    );
  };
  return (
    <Card title={t("Settings that change")} actions={<span className="quiet">{count(changes.length)}</span>}>
      <Table
        rows={changes}
        columns={{
          [t("Setting")]: wide((change) => {
            const { places, field } = describe(change);
            return (
              <TwoLines under={places.join(" › ")}>
                {field ? (SETTING_LABELS.get(field) ?? field) : t("The whole rule")}
              </TwoLines>
            );
          }),
          [t("Present")]: numeric((change) => <div className="quiet value">{shown(change, "from")}</div>),
          [t("Proposed")]: numeric((change) => <strong className="value">{shown(change, "to")}</strong>),
          ...(hasLines && { [t("Line")]: numeric(({ line }: SettingChange) => line ?? NONE) }),
        }}
      />
    </Card>
  );
}

function AccountAmount(props: { seller: Seller; account?: string; amountMinor: number }): ReactNode {
  const { seller, amountMinor } = props;
  const account = useAccounts(seller.id).data?.items.find(({ id }) => id === props.account);
  return amount(amountMinor, account && (account.currency ?? seller.currency));
}

/** A rule set has no currency of its own. */
const amount = (amountMinor: number, currency: string | undefined): string =>
  currency ? money(amountMinor, currency) : t("{amountMinor, number} in minor units", { amountMinor });

function linesOf(field: string, value: unknown, seller: Seller | undefined): string[] {
  if (value === null || value === undefined) return [t("Not set")];
  if (Array.isArray(value) && value.length === 0) return [t("None")];
  if (typeof value === "boolean") return [value ? t("Yes") : t("No")];
  if (typeof value === "number")
    return [
      field.endsWith("Minor")
        ? amount(value, undefined)
        : field.endsWith("Percent")
          ? percent(value, 3)
          : writeNumber(value),
    ];
  if (typeof value === "string") return [/(Mode|Policy)$/.test(field) ? words(value) : value];
  switch (field) {
    case "markupBands":
      return (value as Band[]).map((band) => {
        const terms = {
          from: amount(band.fromMinor, seller?.currency),
          percent: percent(band.percent, 3),
          plus: amount(band.plusMinor, seller?.currency),
        };
        return band.plusMinor
          ? t("From {from}: {percent} plus {plus}", terms)
          : t("From {from}: {percent}", terms);
      });
    case "mappings":
      return (value as Mapping[]).map(({ warehouse, location, priority }) =>
        priority
          ? t("{warehouse} feeds {location}, with priority {priority}", { warehouse, location, priority })
          : t("{warehouse} feeds {location}", { warehouse, location }),
      );
    case "holidays":
      return (value as Holiday[]).map(
        ({ startsAt, endsAt }) =>
          `${dateTime(startsAt, seller?.timeZone)} – ${dateTime(endsAt, seller?.timeZone)}`,
      );
    default:
      return [JSON.stringify(value)];
  }
}
