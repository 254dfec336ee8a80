// The generated tests can fail: each kind of careless client is caught.
import { type Connection, listOf, parseReply, wireId } from "@shelfsync/ports";
import { z } from "zod";

import { shopOn } from "../support/shop";
import { faultsOf, type Outcome } from ".";
import { awkwardValues } from "./values";

async function faultsWith<T>(schema: z.ZodType<T>, outcomeOf: (parsed: T) => Outcome): Promise<string> {
  const read = async ({ call, credentials }: Connection) => {
    const reply = await call({
      method: "GET",
      host: "marketplace-api.wildberries.ru",
      path: "/api/v3/warehouses",
      headers: { authorization: credentials.token! },
      limits: [],
    });
    return outcomeOf(parseReply(schema, reply));
  };
  const replyCase = { call: "GET /api/v3/warehouses", items: "", arrange: async () => read };
  return (await faultsOf(replyCase, await shopOn("wildberries", {}, ["north", "south"]), [])).join("\n");
}

const warehouse = z.object({ id: wireId });
const ids = (items: { id: string }[]) => ({ found: items.map(({ id }) => id) });

test("a client that reads items one by one passes", async () => {
  expect(await faultsWith(listOf(warehouse), ({ items }) => ids(items))).toBe("");
});

test("one that fails a page for an item is caught", async () => {
  expect(await faultsWith(z.array(warehouse), ids)).toMatch(/the first item\.id absent: throws/);
});

test("one that drops a page for an item is caught", async () => {
  expect(await faultsWith(z.array(warehouse).catch([]), ids)).toMatch(/the first item\.id null: loses/);
});

test("one that confirms a write on any reply is caught", async () => {
  const faults = await faultsWith(listOf(warehouse), ({ items }) => ({ ...ids(items), confirmed: ["MUG"] }));
  expect(faults).toMatch(/204: confirms MUG/);
});

test("the values have every enum value and one more, the largest id, null and nothing", () => {
  const properties = { state: { enum: ["a", "b"] }, id: { type: "integer", nullable: true } };
  const texts = [...awkwardValues({ type: "object", properties }).values()].map((each) =>
    JSON.stringify(each),
  );
  for (const part of ['"a"', '"b"', "A_VALUE_ADDED_LATER", "9223372036854775807", '"id":null', "{}"])
    expect(texts.join()).toContain(part);
});
