import { join } from "node:path";

import helmet from "@fastify/helmet";
import rateLimit from "@fastify/rate-limit";
import serveFiles from "@fastify/static";
import type { Database } from "@shelfsync/catalog";
import { actingAs, actorOf, NOBODY, type Caller, type Context } from "@shelfsync/context";
import { describeIssues, inOneLine, meter, Refusal, SECONDS_BUCKETS } from "@shelfsync/runtime";
import { errorCodes, fastify, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import pLimit, { type Limit } from "p-limit";
import { z } from "zod";

import { authenticate, authorize } from "./guard";
import { once } from "./idempotency";
import { limitJsonNesting } from "./nesting";
import { openApiDocument } from "./openapi";
import { INTERNAL_ERROR, problemOf } from "./problem";
import { Download, type Route } from "./route";

const MAX_JSON_BYTES = 5e6;
const KEYLESS_REQUESTS_PER_MINUTE = 600;
/** So that one seller's slow reads leave connections for the others (G8). */
const READS_AT_ONCE_PER_TENANT = 3;
const CONSOLE_FILES = join(__dirname, "../../../../apps/console/dist");

const requestSeconds = meter().createHistogram("shelfsync_api_request_seconds", {
  description: "API requests, by method and HTTP status.",
  advice: { explicitBucketBoundaries: SECONDS_BUCKETS },
});

/** `reserve` has connections of its own for keys and controls, so that slow requests cannot hold up the kill switch. */
export async function buildServer(
  context: Context,
  reserve: Database,
  routes: readonly Route[],
): Promise<FastifyInstance> {
  const { log, settings } = context;
  const refuse = (error: unknown, request: FastifyRequest, reply: FastifyReply): void => {
    const cause =
      error instanceof errorCodes.FST_ERR_CTP_BODY_TOO_LARGE
        ? new Refusal(
            "too-large",
            "payload-too-large",
            `The body is larger than ${request.routeOptions.bodyLimit / 1e6} MB.`,
          )
        : error;
    const problem = problemOf(cause);
    if (!problem) log.error({ err: error, route: request.routeOptions.url }, "a request failed");
    const details = problem ?? INTERNAL_ERROR;
    if (details.status === 401) reply.header("www-authenticate", "Bearer");
    void reply.status(details.status).type("application/problem+json").send(details);
  };
  const server = fastify({
    bodyLimit: MAX_JSON_BYTES,
    requestTimeout: 300_000,
    routerOptions: { maxParamLength: 2400 },
    frameworkErrors: refuse,
  });
  server.setErrorHandler(refuse);
  limitJsonNesting(server);
  server.setNotFoundHandler(() => {
    throw new Refusal("missing", "no-such-route", "There is no such route. /v1/openapi.json lists them.");
  });
  // TLS is the proxy's matter, and the local stack has none.
  await server.register(helmet, {
    hsts: false,
    contentSecurityPolicy: { directives: { upgradeInsecureRequests: null } },
  });
  await server.register(serveFiles, { root: CONSOLE_FILES });

  const urgent = { ...context, database: reserve };
  const readTurns = new Map<string, Limit>();
  function inTurn(request: FastifyRequest, run: () => Promise<unknown>): Promise<unknown> {
    const { tenantId } = callerOf(request);
    if (tenantId === null || request.method !== "GET") return run();
    const turns = readTurns.get(tenantId) ?? pLimit(READS_AT_ONCE_PER_TENANT);
    readTurns.set(tenantId, turns);
    return turns(run);
  }

  const callers = new WeakMap<FastifyRequest, Caller>();
  const callerOf = (request: FastifyRequest): Caller => callers.get(request) ?? NOBODY;
  await server.register(rateLimit, {
    global: false,
    timeWindow: 60_000,
    keyGenerator: (request) => callerOf(request).keyId || request.ip,
    max: (request) =>
      callerOf(request) === NOBODY ? KEYLESS_REQUESTS_PER_MINUTE : settings.requestsPerMinute,
  });
  const limitRate = server.rateLimit();
  server.addHook("onResponse", async ({ method }, { elapsedTime, statusCode }) => {
    requestSeconds.record(elapsedTime / 1000, { method, status: statusCode });
  });

  for (const route of routes) {
    const [method = "", path = ""] = route.name.split(" ");
    const { uploadBytes, produces } = route.definition;
    await server.register((scope, _options, done) => {
      if (uploadBytes) {
        scope.removeAllContentTypeParsers();
        scope.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, parsed) =>
          parsed(null, body),
        );
      }
      scope.route({
        method,
        url: `/v1${path}`,
        bodyLimit: uploadBytes,
        onRequest: [
          async (request) => void callers.set(request, await authenticate(urgent, request)),
          limitRate,
          (request) => authorize(urgent, route, callerOf(request), request.params as object),
        ],
        async handler(request, reply) {
          const result = await (path.startsWith("/controls")
            ? answer(urgent, route, callerOf(request), request)
            : inTurn(request, () => answer(context, route, callerOf(request), request)));
          reply.header("cache-control", "no-store");
          if (!(result instanceof Download)) return result;
          if (result.fileName)
            reply.header("content-disposition", `attachment; filename="${result.fileName}"`);
          return reply.type(produces ?? "application/octet-stream").send(result.content);
        },
      });
      done();
    });
  }
  const document = openApiDocument(routes);
  server.get("/v1/openapi.json", () => document);
  return server;
}

function answer(
  context: Context,
  { definition }: Route,
  caller: Caller,
  request: FastifyRequest,
): Promise<unknown> {
  const isRead = ["GET", "HEAD"].includes(request.method);
  const call = {
    ...context,
    database: isRead ? context.database : actingAs(context.database, actorOf(caller)),
    caller,
    params: request.params as object,
    query: checked("query", definition.query, request.query),
    body: checked("body", definition.body, request.body ?? (definition.uploadBytes ? Buffer.of() : {})),
  };
  const run = async (): Promise<unknown> => definition.reply.parse(await definition.handle(call));
  const idempotencyKey = request.headers["idempotency-key"];
  if (isRead || definition.produces || typeof idempotencyKey !== "string") return run();
  const address = `${request.method} ${request.url}`;
  return once(context, { keyId: caller.keyId, idempotencyKey, address, body: request.body }, run);
}

/** A parameter that is ignored, such as `dryRun=true`, lets a request do what its sender ruled out. */
const NOTHING = z.strictObject({});

function checked(part: string, schema: z.ZodType = NOTHING, value: unknown): unknown {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const errors = describeIssues(parsed.error);
  throw new Refusal("invalid", `invalid-${part}`, inOneLine(errors), errors);
}
