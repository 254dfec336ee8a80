// A sandbox account and a connection to it, on a clock that only the test and the budget move. The real
// limits apply at their real pace, and yet nothing waits.
import type { Connection, Grant, Limit, StockWrite, StockWriter, Verdict } from "@shelfsync/ports";
import { startSandbox } from "@shelfsync/sandbox";

import { createTransport } from "../../../libs/delivery/transport/src/transport";
import { specsAvailable, specViolations } from "../specs";
import { memoryOfPrices } from "./price-memory";
import { START_MS } from "./time";

type Call = Parameters<typeof specViolations>[0] & { seq: number; path: string; fault?: unknown };

interface SandboxAccount {
  sellerId: string;
  credentials: Record<string, string>;
  locations: { id: string; name: string }[];
}

interface SandboxOffer {
  sku: string;
  quantity: number;
  ids: { offerId?: string; chrtId?: number; nmId?: number };
}

export interface SandboxOrder {
  id: string;
  parts: { id: string }[];
}

export type Shop = Awaited<ReturnType<typeof openShop>>;

const openShops: Shop[] = [];

afterEach(async () => {
  const shops = openShops.splice(0);
  try {
    for (const shop of shops) {
      expect(await shop.control("GET", "counters?account=shop")).toMatchObject({ tooManyRequests: 0 });
      if (specsAvailable) expect([...new Set((await shop.calls()).flatMap(specViolations))]).toEqual([]);
    }
  } finally {
    await Promise.all(shops.map((shop) => shop.close()));
  }
});

/** Every shop is checked after its test: no 429 that was not asked for, and no call outside the specs. */
export async function shopOn(marketplace: string, behaviour = {}, locations = ["main"]): Promise<Shop> {
  const shop = await openShop(marketplace, behaviour, locations);
  openShops.push(shop);
  return shop;
}

async function openShop(marketplace: string, behaviour: object, locations: string[]) {
  let nowMs = START_MS;
  const { url, close } = await startSandbox({ port: 0, now: () => nowMs });

  async function control<T>(method: string, path: string, body?: unknown): Promise<T> {
    const headers = body === undefined ? undefined : { "content-type": "application/json" };
    const reply = await fetch(`${url}/_sandbox/${path}`, { method, headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method} ${path}: ${await reply.text()}`);
    return (await reply.json()) as T;
  }

  const name = "shop";
  const account = await control<SandboxAccount>("POST", "accounts", {
    marketplace,
    name,
    locations,
    behaviour,
  });
  let grant: (Grant & { expiresMs: number }) | undefined;
  let renewal: Promise<void> | undefined;
  const cache = new Map<string, { value: unknown; expiresMs: number }>();
  const secrets = () => [
    ...Object.entries(account.credentials).flatMap(([key, value]) =>
      /key|secret|token/i.test(key) ? value : [],
    ),
    ...(grant ? [grant.accessToken] : []),
  ];
  /** By name: the end of the last request in each slot. */
  const slots = new Map<string, Promise<unknown>[]>();
  const transport = createTransport({ sandboxUrl: url, secrets, timeoutMs: 20_000 });

  /** By limit: when its bucket will be full again. */
  const fullAtMs = new Map<string, number>();
  const stepMs = (limit: Limit): number => Math.ceil(limit.perMs / limit.requests);
  const fullAt = (limit: Limit): number => Math.max(nowMs, fullAtMs.get(limit.name) ?? 0);
  const spend = (limit: Limit, requests: number) =>
    fullAtMs.set(limit.name, fullAt(limit) + requests * stepMs(limit));
  const pauses: { limit: string; forMs: number }[] = [];
  const charges: number[] = [];

  const connection: Connection = {
    credentials: account.credentials,
    speed: 1,
    call(request) {
      nowMs = Math.max(
        nowMs,
        ...request.limits.map((limit) => fullAt(limit) - (limit.burst - 1) * stepMs(limit)),
      );
      for (const limit of request.limits) spend(limit, 1);
      if (!request.inFlight) return transport(request);
      const { name, max } = request.inFlight;
      const queue = slots.get(name) ?? [];
      const reply = Promise.allSettled([queue.at(-max)]).then(() => transport(request));
      slots.set(name, [...queue, reply].slice(-max));
      return reply;
    },
    tokens: {
      async get(renew) {
        if (!grant || grant.expiresMs <= nowMs) {
          await (renewal ??= renew(grant?.refreshToken)
            .then((fresh) => void (grant = { ...grant, ...fresh, expiresMs: nowMs + fresh.lifetimeMs * 0.8 }))
            .finally(() => (renewal = undefined)));
        }
        return grant!.accessToken;
      },
      async drop(accessToken) {
        if (grant?.accessToken === accessToken) grant.expiresMs = 0;
      },
    },
    cache: {
      get: async (key) => ((cache.get(key)?.expiresMs ?? 0) > nowMs ? cache.get(key)!.value : undefined),
      set: async (key, value, forMs) =>
        void cache.set(key, { value: JSON.parse(JSON.stringify(value)), expiresMs: nowMs + forMs }),
    },
    priceMemory: memoryOfPrices(),
    async pause(limit, forMs) {
      pauses.push({ limit: limit.name, forMs });
      fullAtMs.set(limit.name, nowMs + forMs + limit.burst * stepMs(limit));
    },
    async charge(limit, requests) {
      charges.push(requests);
      spend(limit, requests);
    },
  };

  const offerIds = new Map<string, string>();
  const locationId = (location: string): string => account.locations.find((l) => l.name === location)!.id;

  return {
    url,
    account,
    connection,
    pauses,
    charges,
    control,
    close,
    now: () => new Date(nowMs),
    ago: (ms: number) => new Date(nowMs - ms).toISOString(),
    pass: (ms: number) => void (nowMs += ms),
    offerId: (sku: string) => offerIds.get(sku) ?? sku,
    async list(...offers: ({ sku: string } & Record<string, unknown>)[]) {
      const listed = await control<SandboxOffer[]>("POST", "offers", { account: name, offers });
      for (const { sku, ids } of listed) offerIds.set(sku, String(ids.chrtId ?? ids.offerId));
      return listed;
    },
    shown: async (sku: string) => (await control<SandboxOffer[]>("GET", `offers?sku=${sku}`))[0]?.quantity,
    write: (sku: string, quantity: number, location = locations[0]!): StockWrite => ({
      target: `${sku}@${location}`,
      offerId: offerIds.get(sku) ?? sku,
      location: locationId(location),
      quantity,
      urgent: quantity === 0,
    }),
    buy: (sku: string, quantity = 1, extra = {}) =>
      control<SandboxOrder>("POST", "orders", { account: name, sku, quantity, force: true, ...extra }),
    buyMany: (sku: string, count: number, extra = {}) =>
      control<SandboxOrder[]>(
        "POST",
        "orders",
        Array.from({ length: count }, () => ({ account: name, sku, quantity: 1, force: true, ...extra })),
      ),
    act: (order: SandboxOrder, action: string, extra = {}) =>
      control<SandboxOrder>("POST", "orders/actions", { account: name, order: order.id, action, ...extra }),
    actOnAll: (orders: SandboxOrder[], action: string) =>
      control(
        "POST",
        "orders/actions",
        orders.map(({ id }) => ({ account: name, order: id, action })),
      ),
    fault: (kind: string, extra = {}) => control("POST", "faults", { account: name, kind, ...extra }),
    clearFaults: () => control("DELETE", `faults?account=${name}`),
    calls: (path = "") => control<Call[]>("GET", `calls?account=${name}${path && `&path=${path}`}`),
  };
}

/** Does a lane's work: picks and writes until no write is left that may go again at once. */
export async function drain(
  shop: Shop,
  writer: StockWriter,
  writes: StockWrite[],
): Promise<Map<string, Verdict>> {
  const verdicts = new Map<string, Verdict>();
  for (let waiting = writes; waiting.length > 0;) {
    const batch = writer.pick(waiting.slice(0, writer.maxItems));
    for (const [target, verdict] of await writer.write(batch, shop.connection.call))
      verdicts.set(target, verdict);
    waiting = waiting.filter((write) => {
      const verdict = verdicts.get(write.target);
      return !batch.includes(write) || (verdict?.status === "deferred" && verdict.retryInMs === 0);
    });
  }
  return verdicts;
}

export const skus = (count: number): string[] => Array.from({ length: count }, (_, index) => `S${index}`);
