import { z } from "zod";

import { lenient, listOf, orEmpty, parseReply } from "./replies";
import { isNumericId, jsonInteger, wireId } from "./wire";

const reply = (text: string, extra = {}) => ({
  status: 200,
  headers: {},
  text,
  bytes: Buffer.from(text),
  ...extra,
});
const page = z.object({
  next: lenient(wireId),
  result: orEmpty(z.object({ orders: listOf(z.object({ id: wireId, note: lenient(z.string()) })) })),
});

test.each(["9007199254740993", "1767139200123456789", "9223372036854775807"])(
  "the id %s keeps its digits on the way in and on the way out",
  (digits) => {
    const { next } = parseReply(page, reply(`{"next":${digits}}`));
    expect(next).toBe(digits);
    expect(isNumericId(digits)).toBe(true);
    expect(JSON.stringify({ next: jsonInteger(next!) })).toBe(`{"next":${digits}}`);
  },
);

test.each(["0", "007", "9223372036854775808", "1e3", "1,2"])("%s is no id", (text) => {
  expect(isNumericId(text)).toBe(false);
});

test.each(["", "null", "{}", '{"result":null}', '{"result":{"orders":null}}', '{"result":{"orders":{}}}'])(
  "the reply %j is an empty list",
  (text) => {
    expect(parseReply(page, reply(text)).result.orders).toEqual({ items: [], unreadable: [] });
  },
);

test.each(["<html>", '{"result":{"orders":"none"}}', '{"result":{"orders":{"id":1}}}'])(
  "the reply %j is not taken for an empty list",
  (text) => {
    expect(() => parseReply(page, reply(text))).toThrow("Unreadable HTTP 200 reply");
  },
);

test("an odd item is set aside and reported by its field, and the others are read", () => {
  const onParse = jest.fn();
  const orders = [{ id: 1, note: 5 }, { buyer: "Anna" }, { id: "3", note: null }];
  const read = parseReply(page, reply(JSON.stringify({ result: { orders } }), { onParse })).result.orders;
  expect(read.items).toEqual([{ id: "1" }, { id: "3" }]);
  expect(read.unreadable).toEqual([{ raw: { buyer: "Anna" }, problem: "id: Invalid input" }]);
  expect(onParse.mock.calls[0][0].problems).toEqual(["id: Invalid input"]);
});
