import { bol } from "@shelfsync/bol";
import type { Connection, Content, Fields, StockWrite } from "@shelfsync/ports";

import type { Json } from "../specs/vendor";
import { NO_CONTENT } from "./content";
import { type Shop, shopOn } from "./shop";

export const OVEN_EAN = "8710000000017";

export const content = (parts: Partial<Content> = {}): Content => ({
  ...NO_CONTENT,
  title: "Oven RVS 4L",
  ...parts,
});

export function fieldsOf(parts: Partial<Content>): Fields {
  const rendered = bol.renderContent(content(parts));
  if ("problem" in rendered) throw new Error(rendered.problem.message);
  return rendered.fields;
}

/** A shop with ten each of OVEN and PAN, at 1,299 euros. */
export const bolShop = async (behaviour = {}) => stocked(await shopOn("bol", behaviour));

export async function stocked(shop: Shop) {
  await shop.list(
    { sku: "OVEN", quantity: 10, priceMinor: 1299_00, barcode: OVEN_EAN },
    { sku: "PAN", quantity: 10, priceMinor: 1299_00 },
  );
  const write = (sku: string, quantity: number): StockWrite => ({
    ...shop.write(sku, quantity),
    target: sku,
    location: "default",
  });
  return {
    ...shop,
    write,
    /** Changes the JSON of every reply on such a path, until the function that it gives is called. */
    tamper(path: RegExp, change: (body: Json) => void): () => void {
      const { call } = shop.connection;
      const tampering: Connection["call"] = async (request) => {
        const reply = await call(request);
        if (!path.test(request.path) || reply.status !== 200 || reply.text === "{}") return reply;
        const body: Json = JSON.parse(reply.text);
        change(body);
        return { ...reply, text: JSON.stringify(body) };
      };
      Object.assign(shop.connection, { call: tampering });
      return () => void Object.assign(shop.connection, { call });
    },
    edit: (sku: string, change: object) =>
      shop.control("PATCH", "offers", { account: "shop", sku, ...change }),
    offer: async (sku: string) =>
      (await shop.control<Record<string, unknown>[]>("GET", `offers?sku=${sku}`))[0],
    action: (name: string, input: object) => shop.control("POST", `accounts/shop/actions/${name}`, input),
    sent: async (method: string) =>
      (await shop.calls("/retailer/"))
        .filter((call) => call.method === method)
        .map((call) => call.requestBody),
    setStock: async (sku: string, quantity: number) =>
      (await bol.stockWriter(shop.connection).write([write(sku, quantity)], shop.connection.call)).get(sku),
    liveStock: async (sku: string) => (await bol.stockReader(shop.connection).read([write(sku, 0)])).get(sku),
  };
}

export type BolShop = Awaited<ReturnType<typeof stocked>>;
