// Every word that a person reads goes through `t`, or `rich` where it holds elements. To add one:
// 1. Write the whole English sentence in place, as an ICU message: t("{n, plural, one {# order} other {# orders}} for {sku}", { n, sku }).
// 2. Put it as a key in ru.json and nl.json of the same folder, unless another folder has it. Russian plurals need one, few, many and other.
// 3. Where the same English needs another translation, add a note that is not shown: t("Name // of a person").
// 4. Figures and dates come from ../format. `words(code)` names one of the API's codes by the key "code:dry-run".
// 5. `npm test -- apps/console/src/language` lists what is missing.

import { IntlMessageFormat } from "intl-messageformat";
import { createElement, Fragment, type ReactNode } from "react";

export const LANGUAGES = { en: "English", ru: "Русский", nl: "Nederlands" };
export type Language = keyof typeof LANGUAGES;

/** Translations by their English. */
export type Catalog = Readonly<Record<string, string>>;

let spoken = {
  language: "en" as Language,
  catalog: {} as Catalog,
  parsed: new Map<string, IntlMessageFormat>(),
};

/** Before the pages' modules load, so that they may call `t` at their top level. */
export function speak(language: Language, catalog: Catalog): void {
  spoken = { language, catalog, parsed: new Map() };
}

export const language = (): Language => spoken.language;

export const translationOf = (key: string): string | undefined => spoken.catalog[key];

function messageOf(english: string): IntlMessageFormat {
  const message =
    spoken.parsed.get(english) ??
    new IntlMessageFormat(translationOf(english) ?? english.replace(/ \/\/ .*/, ""), spoken.language);
  spoken.parsed.set(english, message);
  return message;
}

export const t = (english: string, values?: Record<string, string | number | boolean>): string =>
  messageOf(english).format(values) as string;

/** A value may be an element, and `<link>words</link>` calls the function of that name. */
export const rich = (
  english: string,
  values: Record<string, ReactNode | ((words: ReactNode[]) => ReactNode)>,
): ReactNode => createElement(Fragment, null, ...[messageOf(english).format<ReactNode>(values)].flat());
