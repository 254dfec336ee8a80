import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { call, saveFile, useApi, type Reply } from "../api";
import { dateIn } from "../format";
import { t } from "../language/text";
import { sellerHref } from "../router";
import { Action } from "../ui/actions";
import type { Columns } from "../ui/table";

type Name = "sales" | "stock-outs" | "oversells" | "freshness";

/** Without a tenant, a report is the fleet's. */
export interface Asked {
  readonly tenant?: string;
  readonly from?: string;
  readonly to?: string;
}

/** It is too heavy to be read again unasked. */
export const useReport = <Which extends Name>(
  name: Which,
  query: Asked,
): UseQueryResult<Reply<`GET /reports/${Which}`>> =>
  useApi(`GET /reports/${name}`, { query } as never, false) as never;

export function CsvButton({
  name,
  query,
}: {
  name: Name;
  query: Asked & { by?: "day" | "marketplace" | "sku" };
}): ReactNode {
  const file = `${[query.tenant, name, query.by].filter(Boolean).join("-")}.csv`;
  return (
    <Action onlyReads run={async () => saveFile(file, await call(`GET /reports/${name}.csv`, { query }))}>
      {t("Download CSV")}
    </Action>
  );
}

export function Shortened({ list }: { list: { items: readonly unknown[]; total: number } }): ReactNode {
  const { items, total } = list;
  return (
    total > items.length && (
      <p className="stack quiet small">
        {t("These are the first {shown, number} of {total, number}. The CSV file has all.", {
          shown: items.length,
          total,
        })}
      </p>
    )
  );
}

export const sellerColumn = (asked: Asked): Columns<{ tenant: string }> =>
  asked.tenant ? {} : { [t("Seller")]: ({ tenant }) => <a href={sellerHref(tenant, "reports")}>{tenant}</a> };

export const skuLink = ({ tenant, sku }: { tenant: string; sku: string }): ReactNode => (
  <a href={sellerHref(tenant, "products", sku)}>{sku}</a>
);

/** A day is no moment, so no time zone may move it. */
export const dayName = (day: string): string =>
  dateIn(day, { day: "numeric", month: "short", timeZone: "UTC" });

export const periodName = ({ from, to }: { from: string; to: string }): string =>
  [from, to].map((day) => dateIn(day, { dateStyle: "medium", timeZone: "UTC" })).join(" – ");
