// Records a client's exchanges with its simulator, and plays them back with one reply replaced.
import type { Connection, VendorReply, VendorRequest } from "@shelfsync/ports";
import type { z } from "zod";

import { memoryOfPrices } from "../support/price-memory";

const MOST_CALLS = 300;

export interface Exchange {
  readonly request: VendorRequest;
  readonly reply: VendorReply;
  /** The client's own descriptions of this reply. */
  readonly schemas: z.ZodType[];
}

export function replyOf(status: number, body: unknown, headers = {}): VendorReply {
  const text = JSON.stringify(body) ?? "";
  return { status, headers, text, bytes: Buffer.from(text) };
}

/** With a cache and a token of its own, so that every run makes the same calls. */
function fresh(connection: Connection, call: Connection["call"]): Connection {
  const cache = new Map<string, unknown>();
  let token: Promise<string> | undefined;
  return {
    ...connection,
    call,
    priceMemory: memoryOfPrices(),
    cache: {
      get: async (key) => cache.get(key),
      set: async (key, value, forMs) => void cache.set(key, forMs > 0 ? value : undefined),
    },
    tokens: {
      get: (renew) => (token ??= renew(undefined).then((grant) => grant.accessToken)),
      drop: async () => void (token = undefined),
    },
  };
}

export function recording(connection: Connection, tape: Exchange[]): Connection {
  return fresh(connection, async (request) => {
    const exchange: Exchange = { request, reply: await connection.call(request), schemas: [] };
    tape.push(exchange);
    return { ...exchange.reply, onParse: ({ schema }) => exchange.schemas.push(schema) };
  });
}

const placeOf = ({ method, host, path }: VendorRequest): string => `${method} ${host}${path}`;
const keyOf = (request: VendorRequest): string =>
  JSON.stringify([placeOf(request), request.query, request.body]);

/**
 * A request that was not recorded follows from the replaced reply. It gets the next reply recorded for its path, or
 * `{}` if it asks the replaced call for a further page, or 404 if it is about something that the shop never had.
 */
export function playing(
  connection: Connection,
  tape: readonly Exchange[],
  replaced: Exchange,
  replacement: VendorReply,
): Connection {
  const unplayed = new Set(tape);
  let calls = 0;
  const playback = fresh(connection, async (request) => {
    if (++calls > MOST_CALLS) throw new Error(`It never stops calling ${placeOf(request)}`);
    const samePlace = tape.filter((each) => placeOf(each.request) === placeOf(request));
    if (samePlace.length === 0) return replyOf(404, {});
    const same = samePlace.filter((each) => keyOf(each.request) === keyOf(request));
    const isFurtherPage = samePlace.includes(replaced) && !unplayed.has(replaced);
    const exchange =
      same.find((each) => unplayed.has(each)) ??
      same.findLast((each) => each !== replaced) ??
      (isFurtherPage ? undefined : samePlace.find((each) => unplayed.has(each)));
    if (!exchange) return replyOf(200, {});
    unplayed.delete(exchange);
    return exchange === replaced ? replacement : exchange.reply;
  });
  return { ...playback, pause: async () => undefined, charge: async () => undefined };
}
