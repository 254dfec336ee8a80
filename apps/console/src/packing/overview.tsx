// What stands above the orders.

import { ScanBarcode } from "lucide-react";
import type { ReactNode } from "react";

import { LIVE_MS, useAccounts, useApi } from "../api";
import { count } from "../format";
import { hrefWith } from "../router";
import { Badge, Notice, type Tone } from "../ui/basics";
import { stageOf, STAGES, urgencyOf, type Order } from "./standing";

const ALARMS: readonly [label: string, tone: Tone, applies: (order: Order, nowMs: number) => boolean][] = [
  ["late", "bad", (order, nowMs) => urgencyOf(order, nowMs) === "late"],
  ["due soon", "warn", (order, nowMs) => urgencyOf(order, nowMs) === "nearly-late"],
  ["refused", "bad", ({ request }) => request?.state === "refused"],
  ["to answer", "warn", ({ standing }) => standing === "buyer-asks"],
];

export function StageTiles({ orders, current }: { orders: readonly Order[]; current?: string }): ReactNode {
  const byStage = Map.groupBy(orders, (order): string => stageOf(order));
  const nowMs = Date.now();
  return (
    <nav className="tiles stages" aria-label="Stages">
      {Object.entries(STAGES).map(([stage, label]) => {
        const here = byStage.get(stage) ?? [];
        return (
          <a key={stage} href={hrefWith({ stage, order: "" })} aria-current={stage === current}>
            <span>{label}</span> <strong>{count(here.length)}</strong>
            <div className="row">
              {ALARMS.map(([alarm, tone, applies]) => {
                const many = here.filter((order) => applies(order, nowMs)).length;
                return (
                  many > 0 && (
                    <Badge key={alarm} tone={tone}>
                      {count(many)} {alarm}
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
        Nothing can be shipped, cancelled or handed over on {stopped.map(({ id }) => id).join(", ")} while the
        stop is in force. What was asked for before it waits, and goes on once it is lifted.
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
        aria-label="Order, barcode or SKU"
        placeholder="Order, barcode or SKU"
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
