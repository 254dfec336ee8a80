import { join } from "node:path";

import { databaseUrlOf, Ports } from "@shelfsync/local-stack";

import { CONSUMERS, SERVICES } from "../plan/faults.ts";
import { cyclic } from "../plan/random.ts";
import { Database } from "./database.ts";
import { bodyOf, type Reply, request } from "./http.ts";
import { Broker } from "./kafka.ts";
import { Replica } from "./replica.ts";
import { environmentOf, type Stack } from "./stack.ts";
import { persist, until } from "./waiting.ts";

export const groupOf = (service: string): string => `shelfsync.${service}`;

/** A stack with replicas of each service, and the ways in to it. */
export class Rig {
  readonly stack: Stack;
  readonly database: Database;
  readonly broker: Broker;
  replicas: Replica[] = [];
  readonly #replicasEach: number;
  readonly #ports = new Ports();
  #apiCalls = 0;

  constructor(stack: Stack, replicasEach = 2) {
    this.stack = stack;
    this.#replicasEach = replicasEach;
    this.database = new Database(stack.status.databaseUrl);
    this.broker = new Broker(stack.status.kafkaBrokers);
  }

  /** An older release grants nothing to the services' own roles, so it runs `asOwner`. */
  async startServices(build: string, asOwner = false): Promise<void> {
    for (const service of SERVICES) {
      for (let number = this.stack.isBorrowed ? 2 : 1; number <= this.#replicasEach; number++)
        this.replicas.push(await this.newReplica(build, service, `${service}-${number}`, asOwner));
    }
    await Promise.all(this.replicas.map((replica) => replica.start()));
  }

  /** It is neither started nor among `replicas` yet. */
  async newReplica(build: string, service: string, name: string, asOwner = false): Promise<Replica> {
    const httpPort = await this.#ports.take(`${name}-http`);
    const env = {
      ...environmentOf(this.stack),
      ...(!asOwner && { SHELFSYNC_DATABASE_URL: databaseUrlOf(service, this.stack.status.databaseUrl) }),
      NODE_COMPILE_CACHE: join(this.stack.folder, "compiled"),
      SHELFSYNC_HEALTH_HOST: "127.0.0.1",
      SHELFSYNC_HEALTH_PORT: String(await this.#ports.take(name)),
      SHELFSYNC_HTTP_HOST: "127.0.0.1",
      SHELFSYNC_HTTP_PORT: String(httpPort),
      SHELFSYNC_PUBLIC_URL: `http://127.0.0.1:${httpPort}`,
      // An account's speed divides it. Were idle polls constant, a write would be safe without its gate.
      SHELFSYNC_ORDER_POLL_MS: "150000",
    };
    const script = join(build, "services", service, "dist/main.js");
    return new Replica({ service, script, env, logFile: join(this.stack.folder, "logs", `${name}.log`) });
  }

  async retireServices(signal: "SIGTERM" | "SIGKILL"): Promise<void> {
    await Promise.all(this.replicas.splice(0).map((replica) => replica.retire(signal)));
  }

  replicasOf(service: string): Replica[] {
    return this.replicas.filter((replica) => replica.service === service);
  }

  async whole(): Promise<void> {
    await Promise.all(this.replicas.map((replica) => replica.ready()));
    await until("every group has all its replicas", () =>
      this.broker.hasMembers(CONSUMERS.map(groupOf), this.#replicasEach),
    );
  }

  async sandbox<Body>(method: string, path: string, body?: unknown): Promise<Body> {
    return bodyOf(
      `${method} ${path}`,
      await request(method, `${this.stack.status.sandboxUrl}/_sandbox/${path}`, { body }),
    );
  }

  /** Tries the replicas in turn, as a load balancer would, until one gives an answer under 500. */
  askApi(method: string, path: string, options: Parameters<typeof request>[2] = {}): Promise<Reply> {
    const { isBorrowed, status } = this.stack;
    const urls = [
      ...this.replicasOf("api").map(({ httpUrl }) => httpUrl),
      ...(isBorrowed ? [status.apiUrl] : []),
    ];
    return persist(`${method} ${path}`, async () => {
      const url = `${cyclic(urls, this.#apiCalls++)}/v1${path}`;
      const reply = await request(method, url, { key: status.apiKey, ...options });
      if (reply.status >= 500) throw new Error(`${reply.status} ${reply.text}`);
      return reply;
    });
  }

  async api<Body>(method: string, path: string, body?: unknown, timeoutMs?: number): Promise<Body> {
    return bodyOf(`${method} ${path}`, await this.askApi(method, path, { body, timeoutMs }));
  }
}
