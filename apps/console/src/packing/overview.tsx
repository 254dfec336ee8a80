// What stands above the orders.

import { ScanBarcode } from "lucide-react";
import type { ReactNode } from "react";

import { LIVE_MS, useAccounts, useApi } from "../api";
import { count } from "../format";
import { t } from "../language/text";
import { hrefWith } from "../router";
import { Badge, Notice, type Tone } from "../ui/basics";
import { stageOf, STAGES, urgencyOf, type Order } from "./standing";

type Alarm = [label: (n: number) => string, tone: Tone, applies: (order: Order, nowMs: number) => boolean];

const ALARMS: readonly Alarm[] = [
  [(n) => t("{n, number} late", { n }), "bad", (order, nowMs) => urgencyOf(order, nowMs) === "late"],
  [
    (n) => t("{n, number} due soon", { n }),
    "warn",
    (order, nowMs) => urgencyOf(order, nowMs) === "nearly-late",
  ],
  [(n) => t("{n, number} refused", { n }), "bad", ({ request }) => request?.state === "refused"],
  [(n) => t("{n, number} to answer", { n }), "warn", ({ standing }) => standing === "buyer-asks"],
];

export function StageTiles({ orders, current }: { orders: readonly Order[]; current?: string }): ReactNode {
  const byStage = Map.groupBy(orders, (order): string => stageOf(order));
  const nowMs = Date.now();
  return (
    <nav className="tiles stages" aria-label={t("Stages")}>
      {Object.entries(STAGES).map(([stage, label]) => {
        const here = byStage.get(stage) ?? [];
        return (
          <a key={stage} href={hrefWith({ stage, order: "" })} aria-current={stage === current}>
            <span>{label}</span> <strong>{count(here.length)}</strong>
            <div className="row">
              {ALARMS.map(([label, tone, applies], index) => {
                const many = here.filter((order) => applies(order, nowMs)).length;
                return (
                  many > 0 && (
                    <Badge key={index} tone={tone}>
                      {label(many)}
                    </Badge>
                  )
                );
              })}
            </div>
          </a>
        );
      })}
    </nav>
  );
}

export function StopNotice({ tenant }: { tenant: string }): ReactNode {
  const controls = useApi("GET /controls", {}, LIVE_MS * 2).data?.inForce ?? [];
  const stops = controls.filter(
    (control) => control.action === "stop" && (control.tenant ?? tenant) === tenant,
  );
  const stopped = (useAccounts(tenant).data?.items ?? []).filter(({ id, marketplace }) =>
    stops.some((stop) => (stop.account ?? id) === id && (stop.marketplace ?? marketplace) === marketplace),
  );
  return (
    stopped.length > 0 && (
      <Notice tone="bad">
        {t(
          "Nothing can be shipped, cancelled or handed over on {stopped} while the stop is in force. What was asked for before it waits, and goes on once it is lifted.",
          { stopped: stopped.map(({ id }) => id).join(", ") },
        )}
      </Notice>
    )
  );
}

/** For a code that has to be typed. A scanner needs no field. */
export function ScanField({ find }: { find: (code: string) => void }): ReactNode {
  return (
    <div className="search">
      <ScanBarcode />
      <input
        aria-label={t("Order, barcode or SKU")}
        placeholder={t("Order, barcode or SKU")}
        autoComplete="off"
        data-scans
        onKeyDown={({ key, currentTarget }) => {
          const code = currentTarget.value.trim();
          if (key !== "Enter" || !code) return;
          currentTarget.value = "";
          find(code);
        }}
      />
    </div>
  );
}
