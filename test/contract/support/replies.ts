import { parseVendorJson } from "@shelfsync/ports";

import type { Json } from "../specs/vendor";
import type { Shop } from "./shop";

/** Changes the replies to paths that match, until the spy is restored. Integers past 2^53 become text. */
export function editReplies(shop: Shop, path: RegExp, edit: (body: Json) => void): jest.SpyInstance {
  const { call } = shop.connection;
  return jest.spyOn(shop.connection, "call").mockImplementation(async (request) => {
    const reply = await call(request);
    if (!path.test(request.path) || reply.status !== 200) return reply;
    const body = parseVendorJson(reply.text) as Json;
    edit(body);
    return { ...reply, text: JSON.stringify(body) };
  });
}
