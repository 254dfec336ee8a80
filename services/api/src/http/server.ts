// A request is authenticated, rate-limited and authorised before its body is read. Fastify then validates it,
// the route's handler answers, and Fastify serialises the reply through the route's schema.

import { join } from "node:path";

import helmet from "@fastify/helmet";
import rateLimit from "@fastify/rate-limit";
import serveFiles from "@fastify/static";
import { runIdempotently } from "@shelfsync/access";
import { actingAs, scaledToPool, type Database } from "@shelfsync/catalog";
import { actorOf, NOBODY, type Caller, type Context } from "@shelfsync/context";
import { describeIssues, inOneLine, meter, Refusal, SECONDS_BUCKETS, type Log } from "@shelfsync/runtime";
import { memoize, noop, once } from "es-toolkit";
import { errorCodes, fastify, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { serializerCompiler } from "fastify-type-provider-zod";
import pLimit, { type Limit } from "p-limit";
import type { z } from "zod";

import { serveCommerceMl } from "./commerceml";
import { openApiDocument } from "./document";
import { authenticate, authorize } from "./guard";
import { NDJSON, runLong, streamProgress, type OnProgress } from "./long-calls";
import { limitJsonNesting } from "./nesting";
import { INTERNAL_ERROR, problemOf, type Problem } from "./problem";
import { servePushes } from "./pushes";
import { NO_FIELDS, routeOptions, type Download, type Route } from "./route";
import { serveSessions } from "./session";

declare module "fastify" {
  interface FastifyRequest {
    caller: Caller;
    /** The body before validation replaced it. A repeated request is recognised by this. */
    bodyAsSent: unknown;
  }
}

const MAX_JSON_BYTES = 5e6;
const KEYLESS_REQUESTS_PER_MINUTE = 600;
/** So that one tenant's slow reads leave connections for the others (G8). */
const READS_AT_ONCE_PER_TENANT = 3;
const CONSOLE_FILES = join(__dirname, "../../../../apps/console/dist");

const requestSeconds = meter().createHistogram("shelfsync_api_request_seconds", {
  description: "API requests, by `method` and HTTP `status`.",
  advice: { explicitBucketBoundaries: SECONDS_BUCKETS },
});

/** `reserve` has connections of its own for keys, controls and pushes, so that slow requests hold up none of them. */
export async function buildServer(
  context: Context,
  reserve: Database,
  routes: readonly Route[],
): Promise<FastifyInstance> {
  const server = await createServer(context);
  const urgent = { ...context, database: reserve };
  const limitRate = server.rateLimit();
  const readLimitOf = memoize<(tenantId: string) => Limit>(() =>
    pLimit(scaledToPool(READS_AT_ONCE_PER_TENANT, context.database)),
  );

  for (const route of routes) {
    const options = routeOptions(route);
    const { uploadBytes, query = NO_FIELDS } = route.definition;
    // Each route has a scope of its own, so that an upload's parser applies to no other.
    await server.register((scope, _options, done) => {
      if (uploadBytes) {
        scope.removeAllContentTypeParsers();
        scope.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, parsed) =>
          parsed(null, body),
        );
      }
      scope.route({
        ...options,
        schema: { ...(options.method !== "GET" && { body: NO_FIELDS }), ...options.schema },
        onRequest: [
          async (request) => void (request.caller = await authenticate(urgent, request)),
          limitRate,
          (request) => authorize(urgent, route, request.caller, request.params as object),
        ],
        preValidation(request, _reply, next) {
          request.bodyAsSent = request.body;
          request.body ??= uploadBytes ? Buffer.of() : {};
          // Fastify validates the body first, but a request with faults in both is told of the query's.
          next(validate(query, request.query).error);
        },
        handler(request, reply) {
          const { tenantId } = request.caller;
          if (options.url.startsWith("/v1/controls")) return answer(urgent, route, request, reply);
          // Long calls have a limit of their own, and must not keep the seller's quick reads waiting.
          if (tenantId === null || request.method !== "GET" || route.definition.isLong)
            return answer(context, route, request, reply);
          return readLimitOf(tenantId)(() => answer(context, route, request, reply));
        },
      });
      done();
    });
  }
  await server.register((scope, _options, done) => {
    servePushes(scope, urgent);
    done();
  });
  await server.register((scope, _options, done) => {
    serveCommerceMl(scope, context, urgent);
    done();
  });
  await server.register((scope, _options, done) => {
    serveSessions(scope, urgent);
    done();
  });
  server.get(
    "/v1/openapi.json",
    once(() => openApiDocument(routes)),
  );
  return server;
}

/** All that does not depend on the routes. */
async function createServer({ log, settings }: Context): Promise<FastifyInstance> {
  const server = fastify({
    bodyLimit: MAX_JSON_BYTES,
    requestTimeout: 300_000,
    routerOptions: { maxParamLength: 2400 },
    frameworkErrors: sendProblem(log),
  });
  server.setValidatorCompiler<z.ZodType>(
    ({ schema, httpPart }) =>
      (value) =>
        validate(schema, value, httpPart),
  );
  server.setSerializerCompiler(serializerCompiler);
  server.setErrorHandler(sendProblem(log));
  server.setNotFoundHandler(() => {
    throw new Refusal("missing", "no-such-route", "There is no such route. /v1/openapi.json lists them.");
  });
  limitJsonNesting(server);
  // TLS is the proxy's matter, and the local stack has none.
  await server.register(helmet, {
    hsts: false,
    contentSecurityPolicy: { directives: { upgradeInsecureRequests: null } },
  });
  await server.register(serveFiles, { root: CONSOLE_FILES });
  await server.register(rateLimit, {
    global: false,
    timeWindow: 60_000,
    keyGenerator: ({ caller, ip }) => caller.keyId || ip,
    max: ({ caller }) => (caller === NOBODY ? KEYLESS_REQUESTS_PER_MINUTE : settings.requestsPerMinute),
  });
  server.addHook("onResponse", ({ method }, { elapsedTime, statusCode }, done) => {
    requestSeconds.record(elapsedTime / 1000, { method, status: statusCode });
    done();
  });
  return server;
}

/** In place of the zod provider's validator, which loses the path of a key that has a slash. */
function validate(schema: z.ZodType, value: unknown, part?: string): { value?: unknown; error?: Refusal } {
  const parsed = schema.safeParse(value);
  if (parsed.success) return { value: parsed.data };
  const errors = describeIssues(parsed.error);
  return {
    error: new Refusal(
      "invalid",
      part === "body" ? "invalid-body" : "invalid-query",
      inOneLine(errors),
      errors,
    ),
  };
}

async function answer(
  context: Context,
  { definition }: Route,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  const { caller, method, url, headers, params, query, body, bodyAsSent } = request;
  const isRead = ["GET", "HEAD"].includes(method);
  const database = isRead ? context.database : actingAs(context.database, actorOf(caller));
  const call = { ...context, database, caller, params: params as object, query, body };
  const handle = (onProgress: OnProgress = noop): Promise<unknown> =>
    definition.isLong
      ? runLong(caller, reply, context.signal, (signal) => definition.handle({ ...call, signal, onProgress }))
      : definition.handle({ ...call, onProgress });
  reply.header("cache-control", "no-store");

  if (definition.produces) {
    const { content, fileName } = (await handle()) as Download;
    if (fileName) reply.header("content-disposition", `attachment; filename="${fileName}"`);
    reply.type(definition.produces);
    return content;
  }
  // Text is sent as it is, so a repeat gets the very bytes that the first request got.
  function asText(onProgress?: OnProgress): Promise<string> {
    const run = async (): Promise<string> => reply.serialize(await handle(onProgress)) as string;
    const idempotencyKey = headers["idempotency-key"];
    if (isRead || typeof idempotencyKey !== "string") return run();
    const sent = { keyId: caller.keyId, idempotencyKey, address: `${method} ${url}`, body: bodyAsSent };
    return runIdempotently(context, sent, run);
  }
  if (definition.isLong && headers.accept === NDJSON) {
    reply.type(NDJSON).header("x-accel-buffering", "no");
    return streamProgress(asText, (error) => describeError(context.log, error, request));
  }
  reply.type("application/json");
  return asText();
}

function describeError(
  log: Log,
  error: unknown,
  { routeOptions: { url, bodyLimit } }: FastifyRequest,
): Problem {
  const problem = problemOf(
    error instanceof errorCodes.FST_ERR_CTP_BODY_TOO_LARGE
      ? new Refusal("too-large", "payload-too-large", `The body is larger than ${bodyLimit / 1e6} MB.`)
      : error,
  );
  // The caller has hung up before the first line of a stream, as on Ctrl-C.
  const isCancelled = (error as NodeJS.ErrnoException | null)?.code === "ERR_STREAM_PREMATURE_CLOSE";
  if (!problem && !isCancelled) log.error({ err: error, route: url }, "a request failed");
  return problem ?? INTERNAL_ERROR;
}

const sendProblem =
  (log: Log) =>
  (error: unknown, request: FastifyRequest, reply: FastifyReply): void => {
    const problem = describeError(log, error, request);
    if (problem.status === 401) reply.header("www-authenticate", "Bearer");
    void reply.status(problem.status).type("application/problem+json").send(problem);
  };
