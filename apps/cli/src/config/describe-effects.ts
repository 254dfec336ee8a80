// What a plan would do to today's prices and stock.

import type { Reply } from "@shelfsync/client";
import { formatMoney } from "@shelfsync/domain";
import { sortBy, sumBy, uniq } from "es-toolkit";

import { tableOf } from "../output";
import { counted, duration, fold, number, section, signed, whereOf, type Group } from "./words";

type Effect = Reply<"POST /config/plan">["effects"][number];
type Kind = "prices" | "stock";

/** With more, a row is a marketplace. */
const ACCOUNTS_SHOWN = 12;
const MOVES_SHOWN = 5;
const RELEASES_SHOWN = 10;

export function describeEffects(effects: readonly Effect[]): string[] {
  if (effects.length === 0) return ["No price or stock figure moves today.", ""];
  return [
    ...section("Prices", totals(effects, "prices")),
    ...section("Largest price moves", largest(effects, "prices")),
    ...section("Stock, before scarce units are split", totals(effects, "stock")),
    ...section("Largest stock moves", largest(effects, "stock")),
    ...section("Warnings", [
      ...underCost(effects),
      ...guarded(effects),
      ...tripped(effects),
      ...unread(effects),
    ]),
  ];
}

function totals(effects: readonly Effect[], kind: Kind): string[] {
  const moving = effects.filter((effect) => effect[kind].moved + effect[kind].writes > 0);
  if (moving.length === 0) return [];
  const groups = fold(moving, (effect) =>
    moving.length > ACCOUNTS_SHOWN
      ? [effect.marketplace, effect[kind].mode]
      : [effect.tenant, effect.account],
  );
  const sum =
    (field: "moved" | "targets" | "raised" | "lowered" | "writes") =>
    (group: Group<Effect>): string =>
      number(sumBy(group, (effect) => effect[kind][field]));
  const sending = (group: Group<Effect>): string => {
    if (sum("writes")(group) === "0") return group[0][kind].mode === "live" ? "" : group[0][kind].mode;
    const longest = duration(Math.max(...group.map((effect) => effect[kind].sendSeconds)));
    return group.length > 1 ? `up to ${longest} each` : longest;
  };
  return tableOf(groups, [
    {
      where: (group) => (group.length > 1 ? `${group[0].marketplace}: ${whereOf(group)}` : whereOf(group)),
      moved: (group) => `${sum("moved")(group)} of ${sum("targets")(group)}`,
      up: sum("raised"),
      down: sum("lowered"),
    },
    kind === "stock" ? { "to zero": (group) => number(sumBy(group, ({ stock }) => stock.zeroed)) } : {},
    { writes: sum("writes"), sending },
  ]);
}

function largest(effects: readonly Effect[], kind: Kind): string[] {
  const moves = effects.flatMap(({ tenant, account, ...effect }) =>
    effect[kind].largest.map(({ sku, from, to }) => {
      const shown = (value: number | null): string =>
        value === null
          ? "none"
          : kind === "stock"
            ? number(value)
            : formatMoney(value, effect.prices.currency);
      const units = (to ?? 0) - (from ?? 0);
      const percent = from && to !== null ? (100 * units) / from : undefined;
      const size = kind === "stock" ? Math.abs(units) : Math.abs(percent ?? 0);
      const by = kind === "stock" ? signed(units) : percent ? `${signed(percent)}%` : "";
      return { tenant, account, sku, from: shown(from), to: shown(to), by, size };
    }),
  );
  const rows = fold(sortBy(moves, [({ size }) => -size]), ({ sku, from, to }) => [sku, from, to])
    .slice(0, MOVES_SHOWN)
    .map((group) => ({ ...group[0], where: whereOf(group) }));
  return rows.length === 0 ? [] : tableOf(rows, ["sku", "from", "to", "by", "where"]);
}

function underCost(effects: readonly Effect[]): string[] {
  const losing = effects.filter(({ prices }) => prices.underCost.count > 0);
  if (losing.length === 0) return [];
  const examples = losing.flatMap(({ prices: { underCost: under, currency } }) =>
    under.examples.map(
      ({ sku, priceMinor, costMinor }) =>
        `  ${sku}: ${formatMoney(priceMinor, currency)}, and it costs ${formatMoney(costMinor, currency)}`,
    ),
  );
  const count = sumBy(losing, ({ prices }) => prices.underCost.count);
  return [`${counted(count, "price")} would be under cost, on ${whereOf(losing)}`, ...examples.slice(0, 1)];
}

function guarded(effects: readonly Effect[]): string[] {
  const held = effects.flatMap(({ tenant, account, prices }) =>
    prices.held.map((each) => ({ tenant, account, ...each })),
  );
  return fold(held, ({ code }) => code).flatMap((group) => {
    const [{ code, examples }] = group;
    const count = sumBy(group, (each) => each.count);
    return [
      `${counted(count, "price")} would be held as ${code}, on ${whereOf(group)}`,
      ...examples.slice(0, 1).map(({ sku, message }) => `  ${sku}: ${message}`),
    ];
  });
}

function unread(effects: readonly Effect[]): string[] {
  const some = effects.filter(({ prices }) => prices.unread > 0);
  if (some.length === 0) return [];
  const count = sumBy(some, ({ prices }) => prices.unread);
  return [`${counted(count, "first price")} may yet be held once the live one is read, on ${whereOf(some)}`];
}

const breakerHolds = (effects: readonly Effect[]) =>
  effects
    .flatMap(({ tenant, account, prices, stock }) => [
      { tenant, account, kind: "price", count: prices.breakerHolds },
      { tenant, account, kind: "stock", count: stock.breakerHolds },
    ])
    .filter(({ count }) => count > 0);

function tripped(effects: readonly Effect[]): string[] {
  return fold(breakerHolds(effects), ({ kind }) => kind).map((group) => {
    const count = sumBy(group, (each) => each.count);
    return `${counted(count, `${group[0].kind} change`)} would wait for the breaker's release, on ${whereOf(group)}`;
  });
}

/** Each is as narrow as one command for a seller can be. */
export function describeReleases(effects: readonly Effect[]): string[] {
  const commands = fold(breakerHolds(effects), ({ tenant }) => tenant).map((group) => {
    const flags = (["tenant", "account", "kind"] as const)
      .filter((field) => uniq(group.map((hold) => hold[field])).length === 1)
      .map((field) => `--${field} ${group[0][field]}`);
    return `shelfsync release ${flags.join(" ")}`;
  });
  const others = commands.length - RELEASES_SHOWN;
  return section("Once `shelfsync holds` lists what the breaker holds, send it with:", [
    ...commands.slice(0, RELEASES_SHOWN),
    ...(others > 0 ? [`and the same for ${counted(others, "more seller")}, as \`holds\` prints`] : []),
  ]);
}
