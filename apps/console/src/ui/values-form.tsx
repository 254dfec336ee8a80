// A form for figures that move money. It shows what would change, asks, and sends only that.

import { formatAmount } from "@shelfsync/domain";
import { useState, type ReactNode } from "react";

import { count, money } from "../format";
import { Form } from "./actions";
import type { Entries } from "./entries";
import { Input } from "./fields";
import { confirm } from "./overlays";
import { numeric, Table } from "./table";

export interface Figure<Name> {
  readonly name: Name;
  readonly label: string;
  readonly kind: "whole" | "percent" | "money";
  readonly hint?: string;
  /** What an empty field means. Without it, a value is needed. */
  readonly blank?: string;
}

interface Props<Values, Name extends keyof Values> {
  readonly figures: readonly Figure<Name>[];
  readonly values: Values;
  readonly currency: string;
  /** What follows from saving. */
  readonly effect: string;
  readonly save: (change: Partial<Pick<Values, Name>>) => Promise<unknown>;
}

export function ValuesForm<Name extends string, Values extends Record<Name, number | null>>({
  figures,
  values,
  currency,
  effect,
  save,
}: Props<Values, Name>): ReactNode {
  // What the fields were filled with. Against newer values, an untouched field would undo a colleague's change.
  const [filled] = useState(values);
  const shown = ({ kind, blank }: Figure<Name>, value: number | null): string | undefined =>
    value === null
      ? blank
      : { money: money(value, currency), percent: `${value}%`, whole: count(value) }[kind];

  async function run(entries: Entries): Promise<string> {
    const changes = figures
      .map((figure) => ({
        figure,
        to: figure.blank && !entries.text(figure.name) ? null : entries[figure.kind](figure.name, currency),
      }))
      .filter(({ figure, to }) => to !== filled[figure.name]);
    if (changes.length === 0) return "Nothing was changed.";
    await confirm({
      title: "Save these changes?",
      yes: "Save changes",
      body: (
        <>
          <Table
            rows={changes}
            columns={{
              What: ({ figure }) => figure.label,
              From: numeric(({ figure }) => shown(figure, values[figure.name])),
              To: numeric(({ figure, to }) => <strong>{shown(figure, to)}</strong>),
            }}
          />
          <p>{effect}</p>
        </>
      ),
    });
    const change = Object.fromEntries(changes.map(({ figure, to }) => [figure.name, to])) as Partial<
      Pick<Values, Name>
    >;
    await save(change);
    return "Saved.";
  }

  return (
    <Form submit="Review changes" run={run}>
      {figures.map(({ name, label, kind, hint, blank }) => {
        const value = filled[name];
        return (
          <Input
            key={name}
            {...{ name, label, hint }}
            inputMode="decimal"
            placeholder={blank}
            unit={{ money: currency, percent: "%", whole: undefined }[kind]}
            defaultValue={value === null ? "" : kind === "money" ? formatAmount(value, currency) : value}
          />
        );
      })}
    </Form>
  );
}
