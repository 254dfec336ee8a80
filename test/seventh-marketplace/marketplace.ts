// Bazaar is a made-up marketplace, with stock and prices and no orders. This is all that its package would hold.

import { keepBeside } from "@shelfsync/domain";
import {
  listOf,
  parseReply,
  VendorError,
  writeEach,
  type Connection,
  type Limit,
  type Marketplace,
  type Send,
  type VendorReply,
  type Verdict,
  type Write,
  type Writer,
} from "@shelfsync/ports";
import { z } from "zod";

const LIMIT: Limit = { name: "all", requests: 600, perMs: 60_000, burst: 10 };

const offer = z.object({ sku: z.string(), quantity: z.int(), priceMinor: z.int() });
const shop = z.object({ sellerId: z.string(), warehouse: z.string(), offers: listOf(offer) });

async function request({ credentials }: Connection, send: Send, body?: object): Promise<VendorReply> {
  const reply = await send({
    method: body ? "PATCH" : "GET",
    host: "api.bazaar.example",
    path: "/shop",
    headers: { authorization: credentials.token ?? "" },
    body,
    limits: [LIMIT],
  });
  if (reply.status === 200) return reply;
  throw new VendorError(reply.status === 401 ? "account" : "unknown", `http-${reply.status}`, reply.text);
}

async function readShop(connection: Connection): Promise<z.output<typeof shop>> {
  return parseReply(shop, await request(connection, connection.call));
}

function writer<W extends Write>(connection: Connection, bodyOf: (write: W) => object): Writer<W> {
  return {
    limits: [LIMIT],
    maxItems: 1,
    itemIntervalMs: 0,
    lateApplyMs: 60_000,
    overdueAfterMs: 600_000,
    pick: (candidates) => candidates,
    write: (batch, send) =>
      writeEach(batch, async (write): Promise<Verdict> => {
        parseReply(z.object({ updated: z.literal(true) }), await request(connection, send, bodyOf(write)));
        return { status: "confirmed" };
      }),
  };
}

export const bazaar: Marketplace = {
  name: "bazaar",
  displayName: "The Bazaar",
  credentialFields: [{ name: "token", label: "Shop token" }],
  publicCredentialFields: [],
  probes: (connection) => [
    { call: "GET /shop", purpose: "The shop", run: () => readShop(connection).then(() => undefined) },
  ],
  directory: (connection) => ({
    identify: async () => ({ sellerId: (await readShop(connection)).sellerId }),
    locations: async () => [{ id: (await readShop(connection)).warehouse, name: "Stall" }],
    async *offers() {
      const { offers } = await readShop(connection);
      yield offers.items.map(({ sku }) => ({ offerId: sku, sellerSku: sku, priceTarget: sku }));
    },
  }),
  stockWriter: (connection) => ({
    ...writer(connection, ({ offerId, quantity }) => ({ sku: offerId, quantity })),
    maxQuantity: 9999,
  }),
  stockReader: (connection) => ({
    async read(targets) {
      const { offers } = await readShop(connection);
      return new Map(
        targets.flatMap(({ target, offerId }) =>
          offers.items
            .filter(({ sku }) => sku === offerId)
            .map(({ quantity }) => [target, { quantity }] as const),
        ),
      );
    },
  }),
  priceRules: {
    round: (price) => ({ ...price, crossedOutMinor: null }),
    keep: keepBeside(() => false),
    quarantines: () => false,
  },
  priceWriter: (connection) => ({
    ...writer(connection, ({ target, priceMinor }) => ({ sku: target, priceMinor })),
    writesPerHour: null,
    callsPerBatch: 1,
  }),
  priceReader: (connection) => ({
    maxItems: 1000,
    async read() {
      const { offers } = await readShop(connection);
      return new Map(
        offers.items.map(({ sku, priceMinor }) => [
          sku,
          { priceMinor, crossedOutMinor: null, currency: "RUB", mixed: false },
        ]),
      );
    },
    quarantined: () => Promise.resolve(new Set()),
  }),
};
