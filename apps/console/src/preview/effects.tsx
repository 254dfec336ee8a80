import { sumBy } from "es-toolkit";
import { useState, type ReactNode } from "react";

import { count, duration, NONE } from "../format";
import { marketplaceName } from "../marketplaces";
import { Card, Empty, Figures, Notice, Status, TwoLines } from "../ui/basics";
import { numeric, Table, wide } from "../ui/table";
import { Held, LargestMoves, UnderCost } from "./examples";
import { MovesChart } from "./moves-chart";
import { nameOf, type AccountEffect } from "./types";

const heldByGuards = ({ prices }: AccountEffect): number => sumBy(prices.held, (held) => held.count);

const warning = (value: number): ReactNode =>
  value > 0 ? <span className="warn toned">{count(value)}</span> : count(value);

export function Effects({ effects: all }: { effects: readonly AccountEffect[] }): ReactNode {
  const [chosen, choose] = useState("");
  const effects = all.filter((effect) => !chosen || nameOf(effect) === chosen);
  const total = (of: (effect: AccountEffect) => number): number => sumBy(effects, of);
  const unread = total(({ prices }) => prices.unread);
  return (
    <Card
      title="Effect on today's catalog"
      about="Stock figures are counted before scarce stock is split."
      actions={
        all.length > 1 && (
          <select aria-label="Account" value={chosen} onChange={({ target }) => choose(target.value)}>
            <option value="">All accounts</option>
            {all.map(nameOf).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )
      }
    >
      {all.length === 0 ? (
        <Empty>No price would move today, and no stock figure before the split.</Empty>
      ) : (
        <>
          <Figures
            of={{
              "Prices that move": count(total(({ prices }) => prices.moved)),
              "Stock figures that move": count(total(({ stock }) => stock.moved)),
              "Go to zero": warning(total(({ stock }) => stock.zeroed)),
              "Held by guards": warning(total(heldByGuards)),
              "Held by the breaker": warning(
                total(({ stock, prices }) => stock.breakerHolds + prices.breakerHolds),
              ),
              "Under cost": warning(total(({ prices }) => prices.underCost.count)),
            }}
          />
          <div className="stack">
            <Accounts effects={effects} />
            {unread > 0 && (
              <Notice tone="warn">
                {`The guards may hold more, as a first price is judged only once the marketplace's own has been read. Such prices: ${count(unread)}.`}
              </Notice>
            )}
            <MovesChart effects={effects} />
            <Held effects={effects} />
            <UnderCost effects={effects} />
            <LargestMoves effects={effects} kind="prices" />
            <LargestMoves effects={effects} kind="stock" />
          </div>
        </>
      )}
    </Card>
  );
}

function Accounts({ effects }: { effects: readonly AccountEffect[] }): ReactNode {
  const rows = effects
    .flatMap((effect) => [
      { effect, what: "Prices", ...effect.prices, guarded: heldByGuards(effect) },
      { effect, what: "Stock", ...effect.stock, guarded: 0 },
    ])
    .filter(({ moved, writes, guarded }) => moved + writes + guarded > 0);
  return (
    <Table
      rows={rows}
      empty="Nothing would be sent."
      columns={{
        Account: wide(({ effect }) => (
          <TwoLines under={nameOf(effect)}>{marketplaceName(effect.marketplace)}</TwoLines>
        )),
        What: ({ what, mode }) => (
          <>
            {what} <Status is={mode} />
          </>
        ),
        Move: numeric(({ moved, targets }) => `${count(moved)} of ${count(targets)}`),
        Up: numeric(({ raised }) => count(raised)),
        Down: numeric(({ lowered }) => count(lowered)),
        "Guards hold": numeric(({ guarded }) => warning(guarded)),
        "Breaker holds": numeric(({ breakerHolds }) => warning(breakerHolds)),
        Writes: numeric(({ writes }) => count(writes)),
        "Time to send": numeric(({ writes, sendSeconds }) =>
          writes > 0 ? duration(Math.max(1, sendSeconds)) : NONE,
        ),
      }}
    />
  );
}
