import { lenient, listOf, orEmpty, parseReply, wireId, wireTime } from "@shelfsync/ports";
import fc from "fast-check";
import { z } from "zod";

import { differencesOf } from "./differences";

const order = z.object({
  id: wireId,
  state: z.enum(["new", "sent"]),
  placedAt: wireTime,
  price: lenient(z.number().positive()),
  lines: listOf(z.object({ sku: z.string().refine((sku) => sku !== "none", "must name an offer") })),
  notes: lenient(z.record(z.string(), z.int())),
});
const page = z.object({ result: orEmpty(z.object({ orders: listOf(order) })) });
const sound = { id: 1, state: "new", placedAt: "2026-05-01T10:00:00Z" };

function differences(text) {
  let found;
  const onParse = (parse) => (found = differencesOf(parse));
  try {
    parseReply(page, { status: 200, text, onParse });
  } catch (error) {
    expect(error.code).toBe("unreadable-reply");
  }
  return found;
}
const inOrders = (orders) => differences(JSON.stringify({ result: { orders } }));

test("what the client expects is no difference, however empty or large", () => {
  for (const text of ["", "null", "{}", '{"result": {"orders": {}}}']) expect(differences(text)).toEqual([]);
  expect(inOrders([{ ...sound, id: JSON.rawJSON("9223372036854775807"), price: null, more: 1 }])).toEqual([]);
});

test("an empty string is as good as null in a field that may be null", () => {
  expect(inOrders([{ ...sound, price: "" }])).toEqual([]);
});

test.each([
  [{ id: "" }, "id: expected some text, found an empty string"],
  [{ id: undefined }, "id: expected integer or string, found nothing"],
  [{ id: null }, "id: expected integer or string, found null"],
  [{ state: 3 }, "state: expected string, found number"],
  [{ state: "lost" }, 'state: expected "new" or "sent", found another string'],
  [{ placedAt: "yesterday" }, "placedAt: expected a date-time, found another string"],
  [{ price: "12.50" }, "price: expected number or null, found string"],
  [{ price: 0 }, "price: expected one that must be > 0, found another number"],
  [{ lines: { sku: "MUG" } }, "lines: expected array or null, found object"],
  [{ lines: [{ sku: 7 }] }, "lines[].sku: expected string, found number"],
  [{ notes: { "Ann Smith": "twice" } }, "notes.*: expected integer, found string"],
])("%j is named once by its field and shape, though the client reads on", (change, line) => {
  const odd = { ...sound, ...change };
  expect(inOrders([sound, odd, odd])).toEqual([`result.orders[].${line}`]);
});

test("a reply of another kind altogether differs", () => {
  expect(differences("<html>")).toEqual(["the reply: expected JSON, found other text"]);
  expect(differences("[]")).toEqual(["the reply: expected object, found array"]);
});

test("an item that fails a check beyond its shape differs too", () => {
  expect(inOrders([{ ...sound, lines: [{ sku: "none" }] }])).toEqual([
    "an item was left out: sku: must name an offer",
  ]);
});

test("G12: no value and no key of a reply is ever quoted", async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("PRIVATE", 79_161_234_567.5, null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("PRIVATE", "79161234567", ...Object.keys(order.shape)), tie("value")),
    ),
  }));
  await fc.assert(
    fc.property(value, (odd) => {
      const lines = inOrders([odd, { ...sound, notes: odd, lines: odd }]);
      expect(lines.length).toBeGreaterThan(0);
      expect(lines.join()).not.toMatch(/PRIVATE|7916/);
    }),
    { seed: 12, numRuns: 60 },
  );
});
