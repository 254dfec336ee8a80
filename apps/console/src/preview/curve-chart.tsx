import type { ReactNode } from "react";

import { count, percent } from "../format";
import { t } from "../language/text";
import { gridStep, QUARTERS } from "../ui/grid";
import { numeric, Table, wide } from "../ui/table";
import { countAxis, LEFT, Plot, RIGHT } from "./plot";
import type { SellerReplay } from "./types";

type Point = SellerReplay["curve"][number];

export const policyName = ({ stockPolicy, splitSafety }: Point): string =>
  stockPolicy === "mirror"
    ? t("Mirror")
    : t("Split at safety {splitSafety}", { splitSafety: splitSafety ?? 0 });

const inWords = (point: Point): string =>
  t("{policy}: oversold units {oversoldUnits, number}, sales kept {salesPercent}.", {
    policy: policyName(point),
    oversoldUnits: point.oversoldUnits,
    salesPercent: percent(point.salesPercent),
  });

export function CurveChart({ replay: { curve, recommended } }: { replay: SellerReplay }): ReactNode {
  const { top, y } = countAxis(Math.max(...curve.map(({ oversoldUnits }) => oversoldUnits)));
  const sales = curve.map(({ salesPercent }) => salesPercent);
  const most = Math.ceil(Math.max(100, ...sales));
  // In tenths of a percent, as the settings often differ by less than one.
  const span = Math.min(most, (gridStep((most - Math.min(...sales)) * 10) * 4) / 10);
  const x = (salesPercent: number): number => RIGHT - ((most - salesPercent) / span) * (RIGHT - LEFT);
  const at = (point: Point): string => `${x(point.salesPercent)} ${y(point.oversoldUnits)}`;
  const isAtLeft = (point: Point): boolean => x(point.salesPercent) < LEFT + 120;
  const isRecommended = (point: Point): boolean =>
    recommended !== null && policyName(point) === policyName(recommended);

  // A label that would cover another is left to the table.
  const labelled: Point[] = [];
  const isApart = (a: Point, b: Point): boolean =>
    Math.abs(x(a.salesPercent) - x(b.salesPercent)) > 130 ||
    Math.abs(y(a.oversoldUnits) - y(b.oversoldUnits)) > 16;
  for (const point of [...curve.filter(isRecommended), ...curve])
    if (labelled.every((other) => isApart(point, other))) labelled.push(point);

  return (
    <>
      <Plot
        title={t("Overselling against sales, under the proposed rules")}
        summary={[t("Overselling against sales, for each stock policy."), ...curve.map(inWords)].join(" ")}
        top={top}
        xLabel={t("Share of the possible sales that is kept")}
        yLabel={t("Oversold units")}
        xTicks={QUARTERS.map((share) => ({ x: x(most - share * span), label: percent(most - share * span) }))}
      >
        <path className="line" d={`M${curve.map(at).join("L")}`} />
        {curve.map((point) => (
          <circle key={policyName(point)} className="rise" transform={`translate(${at(point)})`} r={3.5}>
            <title>{inWords(point)}</title>
          </circle>
        ))}
        {recommended && <circle className="ring" transform={`translate(${at(recommended)})`} r={8} />}
        {labelled.map((point) => (
          <text
            key={policyName(point)}
            className={`${isAtLeft(point) ? "start" : "end"} ${isRecommended(point) ? "chosen" : "strong"}`}
            transform={`translate(${at(point)})`}
            x={isAtLeft(point) ? 10 : -10}
            y={-9}
          >
            {policyName(point)}
          </text>
        ))}
      </Plot>
      <details>
        <summary>{t("Show the curve as a table")}</summary>
        <Table
          rows={curve}
          columns={{
            [t("Stock policy")]: wide(policyName),
            [t("Oversold units")]: numeric(({ oversoldUnits }) => count(oversoldUnits)),
            [t("Sales kept")]: numeric(({ salesPercent }) => percent(salesPercent)),
          }}
        />
      </details>
    </>
  );
}
