// Where marketplaces and sources post notifications. The token in the path is the proof, so the path is never logged.
// Bodies and replies are the marketplace's own, which keeps these out of the OpenAPI document.

import { NOBODY, type Context } from "@shelfsync/context";
import { openReceiver, type Hook } from "@shelfsync/notifications";
import { found, Refusal } from "@shelfsync/runtime";
import { openSourceHooks } from "@shelfsync/sources";
import { mapValues } from "es-toolkit";
import type { FastifyInstance, FastifyRequest } from "fastify";

const MAX_PUSH_BYTES = 250_000;
/** Per account and replica, as all sellers' pushes come from a few addresses (G8). No marketplace sends near this many. */
const PUSHES_PER_MINUTE = 30_000;

export function servePushes(scope: FastifyInstance, context: Context): void {
  const findHook = openReceiver(context, openSourceHooks(context));
  const hooks = new WeakMap<FastifyRequest, Hook>();
  const hookOf = (request: FastifyRequest): Hook => found(hooks.get(request), "such URL for notifications");
  const limitKeyless = scope.rateLimit();
  const countPush = scope.createRateLimit({
    max: PUSHES_PER_MINUTE,
    keyGenerator: (request) => hookOf(request).key,
  });

  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, parsed) => parsed(null, body));
  // A marketplace may add the last part by itself.
  for (const url of ["/v1/notifications/:token", "/v1/notifications/:token/notification"])
    scope.post<{ Params: { token: string }; Body: Buffer | undefined }>(url, {
      bodyLimit: MAX_PUSH_BYTES,
      async onRequest(request, reply) {
        request.caller = NOBODY;
        const known = await findHook(request.params.token);
        if (known) hooks.set(request, known);
        else await limitKeyless.call(scope, request, reply);
        const hook = hookOf(request);
        const rate = await countPush(request);
        if (rate.isAllowed || !rate.isExceeded) return;
        hook.skip();
        throw new Refusal("busy", "too-many-requests", "This account has had too many notifications.");
      },
      async handler(request, reply) {
        const { status, body } = await hookOf(request).answer({
          headers: mapValues({ ...request.headers }, (value) => value?.toString()),
          body: request.body ?? Buffer.of(),
          now: new Date(),
        });
        return reply.status(status).send(body);
      },
    });
}
