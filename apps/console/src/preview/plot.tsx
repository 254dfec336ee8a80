// The frame that the preview's charts share: a counted vertical axis, a grid and both axes' names.

import type { ReactNode } from "react";

import { count } from "../format";
import type { Parent } from "../ui/basics";
import { gridStep, QUARTERS } from "../ui/grid";

export const [LEFT, RIGHT, BOTTOM] = [64, 860, 160];
const TOP = 22;

/** The top of a vertical axis that reaches `most`, and where a value lies on it. */
export function countAxis(most: number): { top: number; y: (value: number) => number } {
  const top = gridStep(most) * 4;
  return { top, y: (value) => BOTTOM - (value / top) * (BOTTOM - TOP) };
}

interface Props extends Parent {
  readonly title: string;
  /** The chart in words. */
  readonly summary: string;
  readonly top: number;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly xTicks: readonly { readonly x: number; readonly label: string }[];
}

export function Plot({ title, summary, top, xLabel, yLabel, xTicks, children }: Props): ReactNode {
  return (
    <figure className="plot">
      <figcaption>{title}</figcaption>
      <svg viewBox={`0 0 ${RIGHT + 30} ${BOTTOM + 44}`} role="img" aria-label={summary}>
        {QUARTERS.map((share) => (
          <g key={share} transform={`translate(0 ${BOTTOM - share * (BOTTOM - TOP)})`}>
            <path className={share === 0 ? "axis" : "grid"} d={`M${LEFT},0H${RIGHT}`} />
            <text className="end" x={LEFT - 8} y={4}>
              {count(top * share)}
            </text>
          </g>
        ))}
        {xTicks.map(({ x, label }) => (
          <text key={x} x={x} y={BOTTOM + 18}>
            {label}
          </text>
        ))}
        <text x={(LEFT + RIGHT) / 2} y={BOTTOM + 39}>
          {xLabel}
        </text>
        <text transform={`translate(11 ${(TOP + BOTTOM) / 2}) rotate(-90)`}>{yLabel}</text>
        {children}
      </svg>
    </figure>
  );
}
