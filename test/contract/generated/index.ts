// Generated contract tests. A case runs a piece of a client against its simulator once. The same exchanges are then
// played back many times, with the reply to one call replaced:
//
// - by whole replies made from a schema (see values.ts): nothing throws, and no write is confirmed;
// - for a list, by `{}`, `null` and 204: the same;
// - by the real list with such generated items around the real ones: nothing throws, and nothing is lost;
// - by the real list with one field of its first item absent or null: nothing throws, and no other item is lost.
//
// The schemas are the client's own, and the vendor's too where the specifications are at hand.
//
//   generatedReplyTests("wildberries", wildberries, [{
//     call: "GET /api/v3/warehouses",
//     items: "",
//     arrange: async (shop) => async (connection) => ({
//       found: (await wildberries.directory(connection).locations()).map(({ id }) => id),
//     }),
//   }]);
import { type Connection, type HasDirectory, VendorError, type VendorReply } from "@shelfsync/ports";
import { z } from "zod";

import { replySchema, specsAvailable } from "../specs";
import type { Json } from "../specs/vendor";
import { type Shop, shopOn } from "../support/shop";
import { type Exchange, playing, recording, replyOf } from "./tape";
import { awkwardValues, itemSchema, rawNumber, withOneFieldLost } from "./values";

export interface Outcome {
  /** Something that names each item that was read, such as its id. */
  readonly found?: readonly string[];
  /** The targets whose writes were confirmed. */
  readonly confirmed?: readonly string[];
}

export interface ReplyCase {
  /** The method, and the end of the path with `{name}` for a parameter. The first such call that is parsed is replaced. */
  readonly call: string;
  /** Tells apart two cases of one call. */
  readonly name?: string;
  /** The dotted path of the reply's list, or "" for a bare one. Give it two real items or more. */
  readonly items?: string;
  /** Why a whole generated reply may end in a VendorError, as when it lacks the one thing that was asked for. */
  readonly mayFail?: string;
  readonly behaviour?: object;
  readonly locations?: string[];
  /** Sets the shop up, and gives the piece to run. That must use only the connection and the time that it is given. */
  arrange(shop: Shop): Promise<(connection: Connection, now: Date) => Promise<Outcome>>;
}

/** `notGenerated` gives, by call, the reason that a reply which the client parses has no case. */
export function generatedReplyTests(
  marketplace: string,
  client: Pick<HasDirectory, "probes">,
  cases: readonly ReplyCase[],
  notGenerated: Readonly<Record<string, string>> = {},
): void {
  const covered = [...cases.map(({ call }) => call), ...Object.keys(notGenerated)];
  const uncovered = (tape: Exchange[]): string[] =>
    tape
      .filter((exchange) => exchange.schemas.length > 0 && !covered.some((call) => isCall(call, exchange)))
      .map(({ request }) => `${request.method} ${request.path} is parsed, and has no case`);

  for (const replyCase of cases) {
    test(`generated replies to ${replyCase.call} ${replyCase.name ?? ""}`, async () => {
      const shop = await shopOn(marketplace, replyCase.behaviour, replyCase.locations);
      const tape: Exchange[] = [];
      const faults = await faultsOf(replyCase, shop, tape);
      expect([...uncovered(tape), ...faults].slice(0, 8)).toEqual([]);
    });
  }

  test("every reply that the doctor reads has generated replies", async () => {
    const shop = await shopOn(marketplace);
    await shop.list({ sku: "MUG", priceMinor: 1299_00 });
    const tape: Exchange[] = [];
    for (const probe of client.probes(recording(shop.connection, tape)))
      await probe.run(shop.now()).catch((error: Error) => expect(error.name).toBe("NotTried"));
    expect(tape).not.toEqual([]);
    expect(uncovered(tape)).toEqual([]);
  });
}

function isCall(call: string, { request }: Exchange): boolean {
  const [method, path = ""] = call.split(" ");
  return (
    method === request.method && new RegExp(`${path.replace(/\{[^}]+\}/g, "[^/]+")}$`).test(request.path)
  );
}

export async function faultsOf(replyCase: ReplyCase, shop: Shop, tape: Exchange[]): Promise<string[]> {
  const run = await replyCase.arrange(shop);
  const now = shop.now();
  const { found: expected = [] } = await run(recording(shop.connection, tape), now);
  const real = tape.find((exchange) => isCall(replyCase.call, exchange) && exchange.schemas.length > 0);
  if (!real) return ["The case parses no reply to its call"];
  if (replyCase.items !== undefined && expected.length === 0)
    return ["The case finds nothing in the real reply"];

  const faults: string[] = [];
  for (const { name, reply, mayLose } of replacements(replyCase, real, expected.length)) {
    const fault = await run(playing(shop.connection, tape, real, reply), now).then(
      ({ found = [], confirmed = [] }) => {
        if (mayLose === undefined) return confirmed.length > 0 && `confirms ${confirmed.join()}`;
        const lost = expected.filter((each) => !found.includes(each));
        return lost.length > mayLose && `loses ${lost.join()}`;
      },
      (error: Error) =>
        !(mayLose === undefined && replyCase.mayFail && error instanceof VendorError) &&
        `throws ${String(error)}`,
    );
    if (fault) faults.push(`${name}: ${fault}. The reply was ${reply.text.slice(0, 500)}`);
  }
  return faults;
}

interface Replacement {
  readonly name: string;
  readonly reply: VendorReply;
  /** How many of the real findings it may cost. Absent if nothing of the real reply is left in it. */
  readonly mayLose?: number;
}

function* replacements({ items }: ReplyCase, real: Exchange, findings: number): Generator<Replacement> {
  const { status, headers, text } = real.reply;
  const replacement = (name: string, body: unknown, mayLose?: number): Replacement => ({
    name,
    mayLose,
    reply: replyOf(status, body, headers),
  });
  const schemas = new Map<string, Json>(
    real.schemas.map((schema, index) => [
      `our schema ${index + 1}`,
      z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }),
    ]),
  );
  const vendors = specsAvailable ? replySchema({ ...real.request, status }) : undefined;
  if (vendors) schemas.set("the vendor's schema", vendors);

  for (const [source, schema] of schemas)
    for (const [name, body] of awkwardValues(schema)) yield replacement(`${source}, ${name}`, body);
  if (items === undefined) return;

  yield replacement("{}", {});
  yield replacement("null", null);
  yield { name: "204", reply: replyOf(204, undefined) };

  const path = items.split(".").filter(Boolean);
  const body: Json = JSON.parse(text, (_key, value, { source = "" }: { source?: string } = {}) =>
    /^\d{16,}$/.test(source) ? rawNumber(source) : value,
  );
  const list = path.reduce((parent, step) => parent[step], body) as unknown[];
  const withList = (changed: unknown[]): unknown => replaceAt(body, path, changed);

  for (const [source, schema] of schemas) {
    const item = itemSchema(schema, path);
    for (const [name, odd] of item ? awkwardValues(item, schema) : [])
      yield replacement(`${source}, an item with ${name}`, withList([odd, ...list, odd]), 0);
  }
  yield replacement("items that are no objects", withList([null, 7, ...list, "text", []]), 0);
  for (const [name, first] of withOneFieldLost(list[0]))
    yield replacement(
      `the first item${name}`,
      withList(list.with(0, first)),
      Math.ceil(findings / list.length),
    );
}

function replaceAt(parent: Json, [step, ...rest]: readonly string[], value: unknown): unknown {
  if (step === undefined) return value;
  const child = replaceAt(parent[step], rest, value);
  return Array.isArray(parent) ? parent.with(Number(step), child) : { ...parent, [step]: child };
}
