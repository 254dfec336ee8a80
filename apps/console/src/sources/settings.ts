// From a source's form to its settings.

import type { Body } from "../api";
import { t } from "../language/text";
import type { Entries } from "../ui/entries";
import type { Kind } from "./kinds";

export type Settings = Body<"PUT /tenants/:tenant/sources/:source">;

/** Every kind's, as a source shows them. */
export type Saved = Partial<
  Record<
    "profile" | "bank" | "priceType" | "totalIn" | "timeZone" | "figures" | "skuField" | "variantSkuField",
    string
  > &
    Record<"everySeconds" | "quietAfterSeconds" | "assumeBookedAfterSeconds", number> &
    Record<"sandbox" | "paused", boolean> & { warehouses: Record<string, string> }
>;

const TEXTS = [
  "url",
  "token",
  "profile",
  "bank",
  "priceType",
  "totalIn",
  "timeZone",
  "figures",
  "skuField",
  "variantSkuField",
];
const WHOLES = ["everySeconds", "quietAfterSeconds", "assumeBookedAfterSeconds"];

export const writeWarehouses = (warehouses: Saved["warehouses"] = {}): string =>
  Object.entries(warehouses)
    .map(([theirs, ours]) => `${theirs} = ${ours}`)
    .join("\n");

function readWarehouse(line: string): [string, string] {
  const [, theirs, ours] = /^(.*\S)\s*=\s*(\S.*)$/.exec(line) ?? [];
  if (theirs && ours) return [theirs, ours];
  throw new Error(
    t("Warehouses: write “{line}” as its name there, then =, then the warehouse here.", { line }),
  );
}

/** A field that is empty, or that the kind's form lacks, is left out. The API checks the rest. */
export function settingsOf(kind: Kind, entries: Entries): Settings {
  const warehouses = entries.lines("warehouses").map(readWarehouse);
  return {
    kind,
    ...Object.fromEntries(TEXTS.map((name) => [name, entries.text(name) || undefined])),
    ...Object.fromEntries(WHOLES.map((name) => [name, entries.optionalWhole(name)])),
    ...(warehouses.length > 0 && { warehouses: Object.fromEntries(warehouses) }),
    ...(entries.has("sandbox") && { sandbox: true }),
  } as Settings;
}
