import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import { httpUrl, readSettings } from "@shelfsync/runtime";
import { z } from "zod";

import { authorizationFor, splitLogin } from "./login";

export interface Registry {
  readonly client: SchemaRegistry;
  /** Undefined only on the registry's own word that it has no such schema. */
  schemaWithId(id: number): Promise<string | undefined>;
  /** A GET, or with a body a POST. Not by way of the client, whose errors leave the registry's code out. */
  ask(path: string, body?: object): Promise<Response>;
}

const TIMEOUT_MS = 10_000;
const CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";
/** Confluent's code for it. A proxy, or a wrong path, answers 404 too. */
const SCHEMA_NOT_FOUND = 40403;

const schemaReply = z.object({ schema: z.string() });
const noSuchSchema = z.object({ error_code: z.literal(SCHEMA_NOT_FOUND) });

export function openRegistry(env: NodeJS.ProcessEnv, timeoutMs = TIMEOUT_MS): Registry {
  const settings = readSettings(
    {
      /** A schema registry with Confluent's API. A login goes in the address, percent-encoded. */
      SHELFSYNC_REGISTRY_URL: httpUrl,
    },
    env,
  );
  const { address, login } = splitLogin(settings.SHELFSYNC_REGISTRY_URL);
  const ask: Registry["ask"] = (path, body) =>
    fetch(address + path, {
      method: body ? "POST" : "GET",
      headers: { ...(body && { "content-type": CONTENT_TYPE }), ...authorizationFor(login) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    });
  return {
    ask,
    client: new SchemaRegistry({
      host: address,
      auth: login && { ...login },
      middlewares: [
        () => ({ prepareRequest: async (next) => (await next()).enhance({ timeout: timeoutMs }) }),
      ],
    }),
    async schemaWithId(id) {
      const reply = await ask(`/schemas/ids/${id}`);
      const body: unknown = await reply.json().catch(() => undefined);
      if (reply.status === 404 && noSuchSchema.safeParse(body).success) return undefined;
      const schema = schemaReply.safeParse(body).data?.schema;
      if (reply.ok && schema !== undefined) return schema;
      throw new Error(
        `The schema registry at ${address} answered ${reply.status}, and not with schema ${id}`,
      );
    },
  };
}
