import { sumBy } from "es-toolkit";
import { useState, type ReactNode } from "react";

import { count, duration, NONE } from "../format";
import { t } from "../language/text";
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
      title={t("Effect on today's catalog")}
      about={t("Stock figures are counted before scarce stock is split.")}
      actions={
        all.length > 1 && (
          <select aria-label={t("Account")} value={chosen} onChange={({ target }) => choose(target.value)}>
            <option value="">{t("All accounts")}</option>
            {all.map(nameOf).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )
      }
    >
      {all.length === 0 ? (
        <Empty>{t("No price would move today, and no stock figure before the split.")}</Empty>
      ) : (
        <>
          <Figures
            of={{
              [t("Prices that move")]: count(total(({ prices }) => prices.moved)),
              [t("Stock figures that move")]: count(total(({ stock }) => stock.moved)),
              [t("Go to zero")]: warning(total(({ stock }) => stock.zeroed)),
              [t("Held by guards")]: warning(total(heldByGuards)),
              [t("Held by the breaker")]: warning(
                total(({ stock, prices }) => stock.breakerHolds + prices.breakerHolds),
              ),
              [t("Under cost")]: warning(total(({ prices }) => prices.underCost.count)),
            }}
          />
          <div className="stack">
            <Accounts effects={effects} />
            {unread > 0 && (
              <Notice tone="warn">
                {t(
                  "The guards may hold more, as a first price is judged only once the marketplace's own has been read. Such prices: {unread, number}.",
                  { unread },
                )}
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
      { effect, what: t("Prices"), ...effect.prices, guarded: heldByGuards(effect) },
      { effect, what: t("Stock"), ...effect.stock, guarded: 0 },
    ])
    .filter(({ moved, writes, guarded }) => moved + writes + guarded > 0);
  return (
    <Table
      rows={rows}
      empty={t("Nothing would be sent.")}
      columns={{
        [t("Account")]: wide(({ effect }) => (
          <TwoLines under={nameOf(effect)}>{marketplaceName(effect.marketplace)}</TwoLines>
        )),
        [t("What")]: ({ what, mode }) => (
          <>
            {what} <Status is={mode} />
          </>
        ),
        [t("Move")]: numeric(({ moved, targets }) =>
          t("{n, number} of {total, number}", { n: moved, total: targets }),
        ),
        [t("Up")]: numeric(({ raised }) => count(raised)),
        [t("Down")]: numeric(({ lowered }) => count(lowered)),
        [t("Guards hold")]: numeric(({ guarded }) => warning(guarded)),
        [t("Breaker holds")]: numeric(({ breakerHolds }) => warning(breakerHolds)),
        [t("Writes")]: numeric(({ writes }) => count(writes)),
        [t("Time to send")]: numeric(({ writes, sendSeconds }) =>
          writes > 0 ? duration(Math.max(1, sendSeconds)) : NONE,
        ),
      }}
    />
  );
}
