// The banks' daily files.

import { InputError } from "@shelfsync/runtime";
import { SaxesParser } from "saxes";
import { z } from "zod";

import { cbrPeriod, ecbPeriod, moscowDate, type Period } from "./calendars";
import { divide, ONE, readFraction, type Fraction } from "./fractions";

export interface Sheet extends Period {
  /** As yyyy-mm-dd. */
  readonly date: string;
  /** What one unit of each currency is worth in the bank's own. */
  readonly worths: ReadonlyMap<string, Fraction>;
}

export interface Bank {
  readonly name: string;
  /** Without its scheme. */
  address(now: Date): string;
  read(bytes: Buffer): Sheet;
  /** Its rates apply as soon as they are seen. */
  readonly appliesAtOnce: boolean;
}

/** An element's attributes, and the text of its children. */
type Fields = Record<string, string | undefined>;

const unreadable = (): InputError => new InputError("The bank's reply is not a whole file of rates.");

function readElements(text: string): Fields[] {
  const [all, open]: [Fields[], Fields[]] = [[], []];
  let content = "";
  const parser = new SaxesParser();
  parser.on("error", () => {
    throw unreadable();
  });
  parser.on("opentag", ({ attributes }) => {
    const fields = { ...attributes };
    all.push(fields);
    open.push(fields);
    content = "";
  });
  parser.on("text", (more) => (content += more));
  parser.on("closetag", ({ name }) => {
    open.pop();
    const parent = open.at(-1);
    if (parent) parent[name] = content.trim();
  });
  parser.write(text).close();
  return all;
}

/** A currency whose figures are not positive numbers is left out. */
function sheetOf(
  date: string | undefined,
  periodOf: (dayMs: number) => Period,
  own: string,
  rows: readonly (readonly [currency?: string, cost?: string, units?: string])[],
): Sheet {
  const worths = new Map<string, Fraction>();
  for (const [currency, ...figures] of rows) {
    const [cost, units] = figures.map(readFraction);
    if (currency && cost && units) worths.set(currency, divide(cost, units));
  }
  const day = z.iso.date().safeParse(date).data;
  if (day === undefined || worths.size === 0) throw unreadable();
  return { date: day, ...periodOf(Date.parse(day)), worths: worths.set(own, ONE) };
}

export const BANKS = {
  ecb: {
    name: "The ECB",
    address: () => "www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml",
    appliesAtOnce: true,
    read(bytes) {
      const cubes = readElements(new TextDecoder().decode(bytes));
      const rows = cubes.map(({ currency, rate }) => [currency, "1", rate] as const);
      return sheetOf(cubes.find(({ time }) => time)?.time, ecbPeriod, "EUR", rows);
    },
  },
  cbr: {
    name: "The Bank of Russia",
    // Without a date it can give tomorrow's rates.
    address: (now) => `www.cbr.ru/scripts/XML_daily.asp?date_req=${moscowDate(now)}`,
    appliesAtOnce: false,
    read(bytes) {
      const [root, ...elements] = readElements(new TextDecoder("windows-1251").decode(bytes));
      const rows = elements.map(({ CharCode, Value, Nominal }) => [CharCode, Value, Nominal] as const);
      return sheetOf(root?.Date?.split(".").reverse().join("-"), cbrPeriod, "RUB", rows);
    },
  },
} as const satisfies Record<string, Bank>;
