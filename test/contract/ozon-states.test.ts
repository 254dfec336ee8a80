import { readFileSync } from "node:fs";
import { join } from "node:path";

import { STATES } from "../../libs/marketplaces/ozon/src/states";
import { testWithSpecs } from "./specs";
import type { Json } from "./specs/vendor";

/** Ozon declares these fields as plain strings, and lists their values in prose. */
function documented(file: string, schemas: RegExp, field: string): string[] {
  const document = JSON.parse(readFileSync(join(process.env.SHELFSYNC_SHARED_DIR!, "specs", file), "utf8"));
  return Object.entries<Json>(document.components.schemas)
    .filter(([name]) => schemas.test(name))
    .flatMap(([, schema]) => [
      ...String(schema.properties?.[field]?.description).matchAll(/(?:^|\n)\s*- `(\w+)`/g),
    ])
    .map(([, value]) => value!);
}

testWithSpecs.each([
  ["status", "ozon.openapi.json", /Posting/, "status"],
  ["status", "ozon.openapi.json", /Posting/, "statuses"],
  ["substatus", "ozon.openapi.json", /Posting/, "substatus"],
  ["cancellationType", "ozon.openapi.json", /Cancellation/, "cancellation_type"],
  ["returnState", "ozon.openapi.json", /Return/, "visual_status_name"],
  ["rfbsGroup", "ozon-rfbs-returns.openapi.json", /Filter/, "group_state"],
] as const)("the %s table has every value that %s gives in %s.%s", (table, file, schemas, field) => {
  let values = documented(file, schemas, field);
  // "All" is a filter's value, not a state.
  if (table === "rfbsGroup")
    values = values.filter((group) => group !== "All").map((group) => group.toLowerCase());
  expect(values.length).toBeGreaterThan(4);
  expect(values.filter((value) => !STATES[table].has(value))).toEqual([]);
});
