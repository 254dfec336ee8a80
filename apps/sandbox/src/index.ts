// One HTTP server that plays every marketplace in list.ts. It shares no code with the clients.
import fastify from "fastify";

import { serveControl } from "./control";
import { serveVendors } from "./core/gateway";
import { Store } from "./core/store";
import { World } from "./core/world";
import * as list from "./list";
import { moysklad } from "./moysklad";
import { serveBanks } from "./published/banks";
import { serveFiles } from "./published/files";

export { BUYER_MARKER } from "./core/order-book";
const BODY_LIMIT_BYTES = 128 * 2 ** 20;
const LATE_APPLY_CHECK_MS = 25;

export interface SandboxOptions {
  /** A free one by default. */
  readonly port?: number;
  /** Without it, state lasts until `close`. */
  readonly dataDir?: string;
  /** Milliseconds since the epoch. */
  readonly now?: () => number;
}

export interface Sandbox {
  readonly url: string;
  readonly close: () => Promise<void>;
}

export async function startSandbox({
  port = 0,
  dataDir,
  now = Date.now,
}: SandboxOptions = {}): Promise<Sandbox> {
  const world = new World([...Object.values(list), moysklad], new Store(dataDir), now);
  // Calls that a fault left hanging must not keep the server open.
  const app = fastify({ bodyLimit: BODY_LIMIT_BYTES, forceCloseConnections: true });
  app.addHook("preHandler", (_request, _response, done) => {
    world.faults.resumeDue();
    done();
  });
  app.register(
    (scope, _options, done) => {
      serveControl(scope, world);
      done();
    },
    { prefix: "/_sandbox" },
  );
  app.register((scope, _options, done) => {
    serveVendors(scope, world);
    done();
  });
  app.register((scope, _options, done) => {
    serveFiles(scope, world);
    serveBanks(scope, world);
    done();
  });

  const url = await app.listen({ host: "127.0.0.1", port });
  const timer = setInterval(() => world.faults.resumeDue(), LATE_APPLY_CHECK_MS);
  return {
    url,
    close: async () => {
      clearInterval(timer);
      await app.close();
      world.store.flush();
    },
  };
}
