import type { ReactNode } from "react";

import { useAccounts, usePaged, type Item, type Seller } from "../api";
import { count, dateTime, money, NONE, words } from "../format";
import { rich, t } from "../language/text";
import { hrefWith, useAddress } from "../router";
import { writeNumber } from "../typed-numbers";
import { Card, Page, Status } from "../ui/basics";
import { DayFilter, Tabs } from "../ui/fields";
import { numeric, PagedTable, wide } from "../ui/table";
import { SkuLink } from "./products-page";

type Change = Item<"GET /tenants/:tenant/history">;
interface Props {
  readonly seller: Seller;
  readonly sku?: string;
}

const UNSHOWN_COLUMNS = ["tenant_id", "sku", "counted_at", "line_id", "position", "units_per_item"];
const NAMING_COLUMNS = ["account", "warehouse", "id"];
const LONGEST_VALUE = 80;

export function HistoryPage({ seller }: Props): ReactNode {
  return (
    <Page title={t("History")} about={t("Who changed what, and what each marketplace answered.")}>
      <Records seller={seller} />
    </Page>
  );
}

export function Records({ seller, sku }: Props): ReactNode {
  const { records, change } = useAddress().query;
  const tabs = { "": t("Catalog changes"), sent: t("Sent to marketplaces") };
  return (
    <Card
      title={sku ? t("History") : t("Newest first")}
      about={
        change &&
        records !== "sent" &&
        rich("Only the change {change}. <a>Show all</a>", {
          change,
          a: (text) => <a href={hrefWith({ change: "" })}>{text}</a>,
        })
      }
      actions={
        <>
          <DayFilter name="from" label={t("From // a date")} />
          <DayFilter name="to" label={t("to // a date")} />
          <Tabs name="records" label={t("Records")} options={tabs} />
        </>
      }
    >
      {records === "sent" ? <Deliveries seller={seller} sku={sku} /> : <Changes seller={seller} sku={sku} />}
    </Card>
  );
}

/** Whole days in the browser's time zone, in which the times are shown. */
function useFilters(sku: string | undefined): { sku?: string; from?: string; until?: string; limit: number } {
  const { from, to } = useAddress().query;
  const midnight = (day: string | undefined, time: string): string | undefined => {
    const atMs = Date.parse(`${day ?? ""}T${time}`);
    return day && !Number.isNaN(atMs) ? new Date(atMs).toISOString() : undefined;
  };
  return { sku, from: midnight(from, "00:00"), until: midnight(to, "24:00"), limit: sku ? 15 : 50 };
}

function useCurrencyOf(seller: Seller): (account: unknown) => string | undefined {
  const accounts = useAccounts(seller.id).data?.items;
  return (account) => accounts && (accounts.find(({ id }) => id === account)?.currency ?? seller.currency);
}

function Changes({ seller, sku }: Props): ReactNode {
  const list = usePaged("GET /tenants/:tenant/history", {
    params: { tenant: seller.id },
    query: { ...useFilters(sku), changeId: useAddress().query.change },
  });
  const currencyOf = useCurrencyOf(seller);
  const describe = ({ tableName, oldRow, newRow }: Change): ReactNode => {
    const row = newRow ?? oldRow ?? {};
    const currency = currencyOf({ listings: row.account, accounts: row.id }[tableName]);
    const shown = (column: string, value: unknown): string => {
      if (typeof value === "number" && column.endsWith("_minor")) return money(value, currency);
      if (typeof value === "string" && /_(at|from|until)$/.test(column)) return dateTime(value);
      if (typeof value === "number") return writeNumber(value);
      const text = typeof value === "string" ? value : JSON.stringify(value ?? null);
      if (["null", "[]", "{}", ""].includes(text)) return NONE;
      return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
    };
    const columns = Object.keys(row).filter((column) =>
      oldRow && newRow
        ? JSON.stringify(oldRow[column]) !== JSON.stringify(newRow[column])
        : !NAMING_COLUMNS.includes(column) &&
          (column === "on_hand" || ![NONE, "0", "false"].includes(shown(column, row[column]))),
    );
    const telling = columns.filter((column) => !UNSHOWN_COLUMNS.includes(column));
    return (
      <>
        {!(oldRow && newRow) && <strong className="change">{newRow ? t("Added") : t("Removed")}</strong>}
        {(oldRow && newRow && telling.length === 0 ? columns : telling).map((column) => (
          <span key={column} className="change">
            <span className="quiet">{words(column.replace(/_minor$/, ""))}</span>{" "}
            {oldRow && newRow && `${shown(column, oldRow[column])} → `}
            {shown(column, row[column])}
          </span>
        ))}
      </>
    );
  };
  const nameOf = ({ newRow, oldRow }: Change): string =>
    NAMING_COLUMNS.map((column) => (newRow ?? oldRow)?.[column])
      .filter(Boolean)
      .join(" · ");
  return (
    <PagedTable
      list={list}
      empty={t("Nothing changed in this period.")}
      columns={{
        [t("When")]: ({ at }) => dateTime(at),
        ...(!sku && { [t("SKU")]: (row: Change) => <SkuLink tenant={seller.id} sku={row.sku} /> }),
        [t("What")]: (row) => (
          <>
            {words(row.tableName)} <span className="quiet">{nameOf(row)}</span>
          </>
        ),
        [t("Change")]: wide(describe),
        [t("By")]: ({ actor }) => actor,
      }}
    />
  );
}

function Deliveries({ seller, sku }: Props): ReactNode {
  const list = usePaged("GET /tenants/:tenant/audit", {
    params: { tenant: seller.id },
    query: useFilters(sku),
  });
  const currencyOf = useCurrencyOf(seller);
  return (
    <PagedTable
      list={list}
      empty={t("Nothing was sent in this period.")}
      columns={{
        [t("When")]: ({ at }) => dateTime(at),
        [t("SKU")]: (row) => <SkuLink tenant={seller.id} sku={row.sku} />,
        [t("Account")]: ({ account }) => account,
        [t("Action")]: ({ action }) => words(action),
        [t("Value")]: numeric((row) =>
          row.action.includes("price")
            ? money(row.value, currencyOf(row.account))
            : row.action.includes("content")
              ? NONE
              : count(row.value),
        ),
        [t("Verdict")]: ({ status }) => <Status is={status} />,
        [t("Detail")]: wide(({ vendorCode, message }) => (
          <>
            {vendorCode && <code>{vendorCode}</code>} {message}
          </>
        )),
      }}
    />
  );
}
