import { readFileSync } from "node:fs";
import { join } from "node:path";

import { amazon } from "@shelfsync/amazon";
import type { AnyVerdict, Connection, Write, Writer } from "@shelfsync/ports";

import type { Wire } from "../sandbox-harness";
import { shopOn } from "./shop";

export const NL = "A1805IZSGTT6HS";
export const DE = "A1PA6795UKMFR9";
export const SE = "A2NODRKZP88ZB9";

export const UK = "A1F83G8C2ARO7P";

/** Lets a test change what the calls whose path matches are answered with. */
export const altering = (
  connection: Connection,
  path: RegExp,
  alter: (text: string) => string,
): Connection => ({
  ...connection,
  async call(request) {
    const reply = await connection.call(request);
    if (!path.test(request.path)) return reply;
    const text = alter(reply.text);
    return { ...reply, text, bytes: Buffer.from(text) };
  },
});

export const alteringJson = (connection: Connection, path: RegExp, alter: (body: Wire) => void): Connection =>
  altering(connection, path, (text) => {
    const body = JSON.parse(text);
    alter(body);
    return JSON.stringify(body);
  });

export const specFile = (name: string): string =>
  readFileSync(join(process.env.SHELFSYNC_SHARED_DIR!, "specs", `amazon-${name}.schema.json`), "utf8");

/** A shop that sells ten of MUG at 12.99. */
export async function amazonShop(behaviour = {}, mug = {}) {
  const shop = await shopOn("amazon", behaviour);
  await shop.list({ sku: "MUG", quantity: 10, priceMinor: 12_99, ...mug });

  /** Writes one batch. `settle` then asks once, as another process would, and gives the verdicts in order. */
  async function send<W extends Write>(open: (connection: typeof shop.connection) => Writer<W>, writes: W[]) {
    const writer = open(shop.connection);
    const batch = writer.pick(writes);
    const verdicts = new Map<string, AnyVerdict>(await writer.write(batch, shop.connection.call));
    const first = verdicts.get(batch[0]!.target);
    async function settle(afterMs = 30_000) {
      shop.pass(afterMs);
      const pending = batch.filter(({ target }) => verdicts.get(target)?.status === "pending");
      const ticket = [...verdicts.values()].find((verdict) => verdict.status === "pending")?.ticket;
      if (ticket)
        for (const entry of await open(shop.connection).tickets!.settle(ticket, pending))
          verdicts.set(...entry);
      return batch.map(({ target }) => verdicts.get(target)!);
    }
    return { first, batch, settle, status: async (afterMs?: number) => (await settle(afterMs))[0]?.status };
  }

  return {
    ...shop,
    send,
    /** Shortens the client's own waits for reports. The shop's clock still moves with the budget alone. */
    hurried: { ...shop.connection, speed: 10_000 },
    setStock: (quantity: number, sku = "MUG") => send(amazon.stockWriter, [shop.write(sku, quantity)]),
    offer: async (sku = "MUG") =>
      (await shop.control<Wire[]>("GET", `offers?sku=${encodeURIComponent(sku)}`))[0],
    edit: (change: object) => shop.control("PATCH", "offers", { account: "shop", sku: "MUG", ...change }),
    configure: (change: object) => shop.control("PATCH", "accounts/shop", change),
    count: async (method: string, path = "") =>
      (await shop.calls(path)).filter((call) => call.method === method).length,
  };
}
