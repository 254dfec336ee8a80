import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";

import { count, signedPercent } from "../format";
import { t } from "../language/text";
import { BOTTOM, countAxis, LEFT, Plot, RIGHT } from "./plot";
import type { AccountEffect } from "./types";

type Range = AccountEffect["prices"]["histogram"][number];

function inWords({ fromPercent, toPercent, count: prices }: Range): string {
  const [from = "", to = ""] = [fromPercent, toPercent].map((end) =>
    end === null ? "" : signedPercent(end),
  );
  if (!from) return t("Below {to}: {prices, number}.", { to, prices });
  return to
    ? t("From {from} to {to}: {prices, number}.", { from, to, prices })
    : t("Above {from}: {prices, number}.", { from, prices });
}

export function MovesChart({ effects }: { effects: readonly AccountEffect[] }): ReactNode {
  const histograms = effects.map(({ prices }) => prices.histogram).filter(({ length }) => length > 0);
  const ranges = (histograms[0] ?? []).map((range, at) => ({
    ...range,
    count: sumBy(histograms, (histogram) => histogram[at]?.count ?? 0),
  }));
  const filled = ranges.filter((range) => range.count > 0);
  if (filled.length === 0) return null;
  const { top, y } = countAxis(Math.max(...filled.map((range) => range.count)));
  const width = (RIGHT - LEFT) / ranges.length;
  return (
    <Plot
      title={t("Price moves by size")}
      summary={[t("The number of prices by the size of their move."), ...filled.map(inWords)].join(" ")}
      top={top}
      xLabel={t("Change of the price")}
      yLabel={t("Prices")}
      xTicks={ranges.flatMap(({ fromPercent }, at) =>
        fromPercent === null ? [] : { x: LEFT + at * width, label: signedPercent(fromPercent) },
      )}
    >
      {ranges.map(
        (range, at) =>
          range.count > 0 && (
            <g key={at} transform={`translate(${LEFT + at * width} ${y(range.count)})`}>
              <title>{inWords(range)}</title>
              <rect
                className={(range.fromPercent ?? -1) < 0 ? "fall" : "rise"}
                x={2}
                width={width - 4}
                height={BOTTOM - y(range.count)}
              />
              <text className="strong" x={width / 2} y={-5}>
                {count(range.count)}
              </text>
            </g>
          ),
      )}
    </Plot>
  );
}
