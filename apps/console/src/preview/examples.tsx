// The products behind a plan's counts.

import { orderBy } from "es-toolkit";
import type { ReactNode } from "react";

import { count, money, NONE, signedPercent, words } from "../format";
import { t } from "../language/text";
import { TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { nameOf, type AccountEffect } from "./types";

const MOVES_SHOWN = 10;

interface Props {
  readonly effects: readonly AccountEffect[];
}

const accountOf = ({ effect }: { effect: AccountEffect }): ReactNode => (
  <span className="quiet">{nameOf(effect)}</span>
);

export function LargestMoves({ effects, kind }: Props & { kind: "prices" | "stock" }): ReactNode {
  const moves = effects.flatMap((effect) =>
    effect[kind].largest.map(({ sku, from, to }) => {
      const percent = from && to !== null ? (to / from - 1) * 100 : null;
      // Prices in several currencies can be compared only as shares.
      const size = kind === "prices" ? (percent ?? Infinity) : (to ?? 0) - (from ?? 0);
      return { effect, sku, from, to, percent, size: Math.abs(size) };
    }),
  );
  const shown = (value: number | null, { prices }: AccountEffect): string =>
    value === null ? t("Nothing is sent") : kind === "prices" ? money(value, prices.currency) : count(value);
  return (
    moves.length > 0 && (
      <>
        <h3>{kind === "prices" ? t("Largest price moves") : t("Largest stock moves")}</h3>
        <Table
          rows={orderBy(moves, ["size"], ["desc"]).slice(0, MOVES_SHOWN)}
          columns={{
            [t("SKU")]: wide(({ sku }) => sku),
            [t("Account")]: accountOf,
            [t("Present")]: numeric(({ effect, from }) => shown(from, effect)),
            [t("Proposed")]: numeric(({ effect, to }) => <strong>{shown(to, effect)}</strong>),
            [t("Change")]: numeric(({ percent }) => (percent === null ? NONE : signedPercent(percent))),
          }}
        />
      </>
    )
  );
}

export function Held({ effects }: Props): ReactNode {
  const rows = effects.flatMap((effect) => effect.prices.held.map((held) => ({ effect, ...held })));
  return (
    rows.length > 0 && (
      <>
        <h3>{t("Prices that the guards would hold")}</h3>
        <Table
          rows={rows}
          columns={{
            [t("Reason")]: ({ effect, code }) => <TwoLines under={nameOf(effect)}>{words(code)}</TwoLines>,
            [t("Examples")]: wide(({ examples }) =>
              examples.map(({ sku, message }, at) => <div key={at}>{`${sku}: ${message}`}</div>),
            ),
            [t("Prices")]: numeric((row) => count(row.count)),
          }}
        />
      </>
    )
  );
}

export function UnderCost({ effects }: Props): ReactNode {
  const rows = effects.flatMap((effect) =>
    effect.prices.underCost.examples.map((row) => ({ effect, ...row })),
  );
  return (
    rows.length > 0 && (
      <>
        <h3>{t("Examples of prices that would go under cost")}</h3>
        <Table
          rows={rows}
          columns={{
            [t("SKU")]: wide(({ sku }) => sku),
            [t("Account")]: accountOf,
            [t("Price")]: numeric(({ effect, priceMinor }) => money(priceMinor, effect.prices.currency)),
            [t("Cost")]: numeric(({ effect, costMinor }) => money(costMinor, effect.prices.currency)),
          }}
        />
      </>
    )
  );
}
