// Where 1C calls. It speaks plain text, even for a failure, which keeps this out of the OpenAPI document.

import { identify } from "@shelfsync/access";
import { NOBODY, type Context } from "@shelfsync/context";
import { Refusal } from "@shelfsync/runtime";
import { answerExchange, EXCHANGE_COOKIE, MAX_PART_BYTES, openCookie, sealCookie } from "@shelfsync/sources";
import { errorCodes, type FastifyInstance, type FastifyRequest } from "fastify";
import { z } from "zod";

import { checkTenant } from "./guard";
import { INTERNAL_ERROR, problemOf } from "./problem";

const TEXT = "text/plain; charset=utf-8";
const COOKIE = new RegExp(`(?:^|[;,]\\s*)${EXCHANGE_COOKIE}=([\\w-]+)`);
const word = z.string().optional().catch(undefined);
const exchangeQuery = z.object({ type: word, mode: word, filename: word, version: word });

interface Call {
  Params: { tenant: string };
  Body: Buffer | undefined;
}

/** `urgent` has connections of its own for checking keys. */
export function serveCommerceMl(scope: FastifyInstance, context: Context, urgent: Context): void {
  const { keyring, settings, log } = context;
  function credentialsOf({ headers, params, query }: FastifyRequest<Call>): {
    key?: string;
    exchangeId?: string;
  } {
    const [, basic = ""] = /^Basic +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
    const [, password] = /:(.+)$/.exec(Buffer.from(basic, "base64").toString()) ?? [];
    // A cookie cannot be traded for a later one.
    if (exchangeQuery.parse(query).mode === "checkauth") return { key: password };
    const cookie = openCookie(
      keyring,
      params.tenant,
      COOKIE.exec(headers.cookie ?? "")?.[1] ?? "",
      new Date(),
    );
    return { ...cookie, key: password ?? cookie.key };
  }

  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, parsed) => parsed(null, body));
  scope.setErrorHandler((error, _request, reply) => {
    const problem = problemOf(
      error instanceof errorCodes.FST_ERR_CTP_BODY_TOO_LARGE
        ? new Refusal(
            "too-large",
            "payload-too-large",
            `A part may have ${MAX_PART_BYTES} bytes, as \`init\` says.`,
          )
        : error,
    );
    if (!problem) log.error({ err: error }, "a call from 1C failed");
    const { status, detail } = problem ?? INTERNAL_ERROR;
    if (status === 401) reply.header("www-authenticate", 'Basic realm="Shelfsync", charset="UTF-8"');
    // The protocol's own failures come in a 200, as some clients show the reason for no other status.
    void reply
      .status([409, 422].includes(status) ? 200 : status)
      .type(TEXT)
      .send(`failure\n${detail}`);
  });
  scope.route<Call>({
    method: ["GET", "POST"],
    url: "/v1/tenants/:tenant/commerceml",
    exposeHeadRoute: false,
    bodyLimit: MAX_PART_BYTES,
    onRequest: [
      async (request) => {
        const { key } = credentialsOf(request);
        request.caller =
          (key === undefined ? undefined : await identify(urgent.database, key, settings.operatorKey)) ??
          NOBODY;
        // 1C may send none, or one that is not a media type.
        if (request.method === "POST") request.raw.headers["content-type"] = "application/octet-stream";
      },
      scope.rateLimit(),
      async ({ caller, params }) => {
        if (caller === NOBODY)
          throw new Refusal(
            "unauthorized",
            "unauthorized",
            "Give a valid API key as the password, with any user name.",
          );
        await checkTenant(urgent, caller, params.tenant);
        if (caller.scope === "read-only")
          throw new Refusal("forbidden", "forbidden", "This key may only read.");
      },
    ],
    async handler(request, reply) {
      const { key = "", exchangeId = "" } = credentialsOf(request);
      const [tenantId, query] = [request.params.tenant, exchangeQuery.parse(request.query)];
      const answer = await answerExchange(context, {
        caller: request.caller,
        tenantId,
        exchangeId,
        query,
        body: request.body ?? Buffer.of(),
      });
      reply.header("cache-control", "no-store");
      if (typeof answer !== "string")
        return reply.type(`application/xml; charset=${answer.encoding}`).send(answer.xml);
      if (query.mode !== "checkauth") return reply.type(TEXT).send(answer);
      const cookie = sealCookie(keyring, tenantId, key, new Date());
      // Some clients take the cookie from the header alone. Bitrix's module wants a fourth line, which it only repeats.
      return reply
        .header("set-cookie", `${EXCHANGE_COOKIE}=${cookie}; HttpOnly; SameSite=Strict`)
        .type(TEXT)
        .send([answer, EXCHANGE_COOKIE, cookie, "sessid=0"].join("\n"));
    },
  });
}
