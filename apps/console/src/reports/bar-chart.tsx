import type { ReactNode } from "react";

import { BOTTOM, countAxis, LEFT, Plot, RIGHT } from "../preview/plot";

export interface Bar {
  readonly label: string;
  readonly value: number;
  /** The value in words. */
  readonly text: string;
  readonly isBad?: boolean;
}

interface Props {
  readonly title: string;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly bars: readonly Bar[];
}

export const MOST_LABELS = 8;
const [WIDEST_BAR, LETTER_WIDTH] = [56, 6.5];

export function BarChart({ bars, ...names }: Props): ReactNode {
  const filled = bars.filter(({ value }) => value > 0);
  if (filled.length === 0) return null;
  const { top, y } = countAxis(Math.max(...filled.map(({ value }) => value)));
  const slot = (RIGHT - LEFT) / bars.length;
  const width = Math.min(WIDEST_BAR, slot * 0.8);
  const middle = (index: number): number => LEFT + (index + 0.5) * slot;
  const every = Math.ceil(bars.length / MOST_LABELS);
  const letters = Math.floor((slot * every) / LETTER_WIDTH);
  const fitted = (label: string): string =>
    label.length > letters ? `${label.slice(0, letters - 1)}…` : label;
  const inWords = ({ label, text }: Bar): string => `${label}: ${text}.`;
  return (
    <div className="stack">
      <Plot
        {...names}
        top={top}
        summary={[`${names.title}.`, ...filled.map(inWords)].join(" ")}
        xTicks={bars.flatMap(({ label }, index) =>
          (bars.length - 1 - index) % every === 0 ? { x: middle(index), label: fitted(label) } : [],
        )}
      >
        {bars.map((bar, index) => (
          <g key={index} transform={`translate(${middle(index)} ${y(bar.value)})`}>
            <title>{inWords(bar)}</title>
            <rect
              className={bar.isBad ? "fall" : "rise"}
              x={-width / 2}
              width={width}
              height={BOTTOM - y(bar.value)}
            />
            {every === 1 && (
              <text className="strong" y={-5}>
                {bar.text}
              </text>
            )}
          </g>
        ))}
      </Plot>
    </div>
  );
}
