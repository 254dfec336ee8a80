// A form for figures that move money. It hands on only those that were changed.

import { useState, type ReactNode } from "react";

import { useMe } from "../api";
import { t } from "../language/text";
import type { Needs } from "../permissions";
import { writeAmount, writeNumber } from "../typed-numbers";
import { Form } from "./actions";
import type { Parent } from "./basics";
import type { Entries } from "./entries";
import { Input } from "./fields";

export interface Figure<Name> {
  readonly name: Name;
  readonly label: string;
  readonly needs: Needs;
  readonly kind: "whole" | "percent" | "money";
  readonly hint?: string;
  /** What an empty field means. Without it, a value is needed. */
  readonly blank?: string;
}

interface Props<Values, Name extends keyof Values> extends Parent {
  readonly figures: readonly Figure<Name>[];
  readonly values: Values;
  readonly currency: string;
  /** It must show the change and ask before it saves. */
  readonly save: (change: Partial<Pick<Values, Name>>, entries: Entries) => Promise<unknown>;
}

export function ValuesForm<Name extends string, Values extends Record<Name, number | null>>({
  figures,
  values,
  currency,
  save,
  children,
}: Props<Values, Name>): ReactNode {
  // What the fields were filled with. Against newer values, an untouched field would undo a colleague's change.
  const [filled] = useState(values);
  const { may } = useMe();
  const editable = figures.filter(({ needs }) => may(needs));

  async function run(entries: Entries): Promise<unknown> {
    const changes = editable
      .map((figure) => ({
        figure,
        to: figure.blank && !entries.text(figure.name) ? null : entries[figure.kind](figure.name, currency),
      }))
      .filter(({ figure, to }) => to !== filled[figure.name]);
    if (changes.length === 0) return t("Nothing was changed.");
    const change = Object.fromEntries(changes.map(({ figure, to }) => [figure.name, to])) as Partial<
      Pick<Values, Name>
    >;
    return save(change, entries);
  }

  return (
    <Form needs={(editable[0] ?? figures[0])?.needs} submit={t("Review changes")} run={run}>
      {children}
      {figures.map(({ name, label, kind, hint, blank, needs }) => {
        const value = filled[name];
        return (
          <Input
            key={name}
            {...{ name, label, hint }}
            inputMode="decimal"
            disabled={!may(needs)}
            placeholder={blank}
            unit={{ money: currency, percent: "%", whole: undefined }[kind]}
            defaultValue={
              value === null ? "" : kind === "money" ? writeAmount(value, currency) : writeNumber(value)
            }
          />
        );
      })}
    </Form>
  );
}
