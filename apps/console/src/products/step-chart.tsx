import { useState, type ReactNode } from "react";

import { count, dateIn, dateTime } from "../format";
import { t } from "../language/text";
import { gridStep, QUARTERS } from "../ui/grid";

export interface Line {
  readonly label: string;
  /** The catalog's own figure, which the others follow. */
  readonly isSource: boolean;
  /** Oldest first. A value lasts until the next. */
  readonly steps: readonly { readonly atMs: number; readonly value: number }[];
}

interface Props {
  readonly lines: readonly Line[];
  readonly fromMs: number;
  readonly untilMs: number;
  /** How many of a value make one on the axis. */
  readonly unit: number;
  readonly format: (value: number | undefined) => string;
}

const COLOURS = ["#2456c9", "#c2410c", "#0f8a6a", "#9333ea", "#b8860b", "#db2777", "#0891b2"];
const SOURCE_COLOUR = "#aab3c2";
const SIZE = 1000;

export function StepChart({ lines, fromMs, untilMs, unit, format }: Props): ReactNode {
  const [pointer, setPointer] = useState<number>();
  const steps = lines.flatMap((line) => line.steps);
  const startMs = Math.max(fromMs, Math.min(...steps.map(({ atMs }) => atMs)));
  const spanMs = Math.max(1000, untilMs - startMs, ...steps.map(({ atMs }) => atMs - startMs));
  const top = gridStep(Math.max(...steps.map(({ value }) => value / unit))) * 4;
  const x = (atMs: number): number => (Math.max(0, atMs - startMs) / spanMs) * SIZE;
  const y = (value: number): number => SIZE - (value / unit / top) * SIZE;
  const pathOf = (line: Line): string =>
    `${line.steps.map(({ atMs, value }, index) => (index === 0 ? `M${x(atMs)},${y(value)}` : `H${x(atMs)}V${y(value)}`)).join("")}H${SIZE}`;
  const colourOf = (line: Line): string | undefined =>
    line.isSource
      ? SOURCE_COLOUR
      : COLOURS[lines.filter((each) => !each.isSource).indexOf(line) % COLOURS.length];
  const readAtMs = startMs + (pointer ?? 1) * spanMs;
  const tick: Intl.DateTimeFormatOptions =
    spanMs > 4 * 86_400_000
      ? { day: "numeric", month: "short" }
      : spanMs > 43_200_000
        ? { weekday: "short", hour: "2-digit", minute: "2-digit" }
        : { timeStyle: spanMs > 600_000 ? "short" : "medium" };
  return (
    <figure className="chart">
      <div className="y">
        {QUARTERS.map((share) => (
          <span key={share}>{count(top * (1 - share))}</span>
        ))}
      </div>
      <svg
        viewBox={`0 0 ${SIZE} ${SIZE}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={t("Values over time. The left and right arrow keys move through it.")}
        tabIndex={0}
        onPointerMove={({ currentTarget, clientX }) => {
          const { left, width } = currentTarget.getBoundingClientRect();
          setPointer((clientX - left) / width);
        }}
        onPointerLeave={() => setPointer(undefined)}
        onBlur={() => setPointer(undefined)}
        onKeyDown={({ key }) => {
          const move = { ArrowLeft: -0.02, ArrowRight: 0.02 }[key];
          if (move) setPointer(Math.min(1, Math.max(0, (pointer ?? 1) + move)));
        }}
      >
        {QUARTERS.map((share) => (
          <path key={share} className="grid" d={`M0,${share * SIZE}H${SIZE}`} />
        ))}
        {lines.map((line) => (
          <path
            key={line.label}
            d={pathOf(line)}
            stroke={colourOf(line)}
            strokeWidth={line.isSource ? 5 : 1.75}
          />
        ))}
        {pointer !== undefined && <path className="pointer" d={`M${pointer * SIZE},0V${SIZE}`} />}
      </svg>
      <figcaption>
        <strong>{pointer === undefined ? t("Now") : dateTime(readAtMs)}</strong>
        {lines.map((line) => (
          <div key={line.label} className="row">
            <i className="dot" style={{ background: colourOf(line) }} />
            <span className="spacer">{line.label}</span>
            {format(line.steps.findLast(({ atMs }) => atMs <= readAtMs)?.value)}
          </div>
        ))}
      </figcaption>
      <div className="x">
        {QUARTERS.map((share) => (
          <span key={share}>{dateIn(startMs + share * spanMs, tick)}</span>
        ))}
      </div>
    </figure>
  );
}
