// The recorded days under the present rules and the proposed ones.

import type { Reply } from "@shelfsync/client";
import { formatMoney } from "@shelfsync/domain";
import { isEqual, sortBy, sumBy } from "es-toolkit";

import { tableOf } from "../output";
import { andMore, atMost, counted, fold, number, section, signed, whereOf } from "./words";

type Seller = Reply<"POST /config/replay">["sellers"][number];
type Figure = keyof Seller["present"];
type Point = Seller["curve"][number];

const SELLERS_SHOWN = 10;
const CURVES_SHOWN = 2;
const UNKNOWNS_SHOWN = 12;
const BAR_WIDTH = 24;

const COUNTS: readonly (readonly [string, Figure])[] = [
  ["Units sold", "soldUnits"],
  ["Units oversold", "oversoldUnits"],
  ["Units refused", "refusedUnits"],
  ["Hours at zero with stock", "hoursOutOfStock"],
  ["Stock writes", "stockWrites"],
];

export function describeReplay(sellers: readonly Seller[]): string[] {
  const [from] = sellers.map((seller) => seller.from).sort();
  if (from === undefined) return ["The file has no seller to replay.", ""];
  const lines = counted(
    sumBy(sellers, ({ orderLines }) => orderLines),
    "order line",
  );
  const since = `${from.slice(0, 16).replace("T", " ")} UTC`;
  const riskiest = sortBy(
    sellers.filter(({ curve }) => curve.length > 0),
    [({ curve }) => -(curve[0]?.oversoldUnits ?? 0), ({ orderLines }) => -orderLines],
  );
  return [
    ...section(`Replay of ${whereOf(sellers)}: ${lines} since ${since}`, comparison(sellers)),
    ...section("Change by seller", sellers.length > 1 ? bySeller(sellers) : []),
    ...riskiest
      // One flat curve says enough.
      .filter(({ curve }, index) => index === 0 || (index < CURVES_SHOWN && curve[0]?.oversoldUnits))
      .flatMap((seller) => section(`Overselling against sales for ${seller.tenant}`, curveOf(seller))),
    ...section("Recommended", recommendations(sellers)),
    ...section("What a replay cannot know", unknowns(sellers)),
  ];
}

function comparison(sellers: readonly Seller[]): string[] {
  const row = (label: string, some: readonly Seller[], figure: Figure, format = number) => {
    const before = sumBy(some, ({ present }) => present[figure]);
    const after = sumBy(some, ({ proposed }) => proposed[figure]);
    return {
      "": label,
      present: format(before),
      proposed: format(after),
      change: signed(after - before, format),
    };
  };
  const margins = fold(sellers, ({ currency }) => currency).map((group) =>
    row("Margin", group, "marginMinor", moneyIn(group[0].currency)),
  );
  const counts = COUNTS.map(([label, figure]) => row(label, sellers, figure));
  return tableOf([...counts, ...margins], ["", "present", "proposed", "change"]);
}

/** A margin can be a loss. */
const moneyIn =
  (currency: string) =>
  (amountMinor: number): string =>
    `${amountMinor < 0 ? "-" : ""}${formatMoney(Math.abs(amountMinor), currency)}`;

/** Those who would fare worst come first. */
function bySeller(sellers: readonly Seller[]): string[] {
  const change = ({ present, proposed }: Seller, figure: Figure): number =>
    proposed[figure] - present[figure];
  const changed = sortBy(
    sellers.filter(({ present, proposed }) => !isEqual(present, proposed)),
    [
      (seller) => -change(seller, "oversoldUnits"),
      (seller) => -change(seller, "refusedUnits"),
      (seller) => change(seller, "marginMinor"),
    ],
  );
  if (changed.length === 0) return [];
  const cell = (figure: Figure) => (seller: Seller) =>
    signed(change(seller, figure), figure === "marginMinor" ? moneyIn(seller.currency) : number) || "0";
  const table = tableOf(changed.slice(0, SELLERS_SHOWN), [
    {
      seller: ({ tenant }) => tenant,
      oversold: cell("oversoldUnits"),
      refused: cell("refusedUnits"),
      "hours at zero": cell("hoursOutOfStock"),
      writes: cell("stockWrites"),
      margin: cell("marginMinor"),
    },
  ]);
  return [...table, ...andMore(changed.length - SELLERS_SHOWN)];
}

const policyOf = ({ stockPolicy, splitSafety }: Point): string =>
  stockPolicy === "split" ? `split, safety ${splitSafety}` : stockPolicy;

function curveOf({ curve, recommended }: Seller): string[] {
  const most = Math.max(1, ...curve.map(({ oversoldUnits }) => oversoldUnits));
  const bar = (point: Point): string =>
    [
      "#".repeat(Math.ceil((BAR_WIDTH * point.oversoldUnits) / most)),
      recommended && policyOf(recommended) === policyOf(point) ? "<- recommended" : "",
    ]
      .join(" ")
      .trim();
  return tableOf(curve, [
    {
      policy: policyOf,
      "sales kept": ({ salesPercent }) => `${salesPercent.toFixed(1)}%`,
      oversold: ({ oversoldUnits }) => number(oversoldUnits),
      "": bar,
    },
  ]);
}

function recommendations(sellers: readonly Seller[]): string[] {
  return fold(sellers, ({ recommended }) => recommended && policyOf(recommended)).map((group) => {
    const [{ recommended }] = group;
    if (!recommended) return `${whereOf(group)}: the record is too thin to say`;
    const reason = group.length === 1 ? `. ${recommended.reason}` : "";
    return `${whereOf(group)}: ${policyOf(recommended)}${reason}`;
  });
}

function unknowns(sellers: readonly Seller[]): string[] {
  const all = sellers.flatMap(({ tenant, unknowns: texts }) => texts.map((text) => ({ tenant, text })));
  const lines = sortBy(
    fold(all, ({ text }) => text),
    [(group) => -group.length],
  ).map((group) => `${group.length < sellers.length ? `${whereOf(group)}: ` : ""}${group[0].text}`);
  return atMost(UNKNOWNS_SHOWN, lines);
}
