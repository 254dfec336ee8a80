// How a browser signs in and out. These routes deal in cookies and redirects, which keeps them out of the OpenAPI
// document. A redirect goes to the provider or to the console, and never to an address from the request.

import type { Context } from "@shelfsync/context";
import {
  beginSignIn,
  endSession,
  finishSignIn,
  readSession,
  requireSignIn,
  SESSION_SECONDS,
  SIGN_IN_SECONDS,
  SignInFailure,
  startSession,
  type Session,
} from "@shelfsync/people";
import { parseCookie, stringifySetCookie } from "cookie";
import { omit } from "es-toolkit";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";

const REQUESTS_PER_MINUTE = 600;
/** Takes the token's place, so that on a shared device the provider asks who is next. */
const SIGNED_OUT = "signed-out";
const SIGNED_OUT_SECONDS = 30 * 86_400;

type Cookie = "session" | "sign-in";

const isHttps = ({ settings }: Context): boolean => settings.publicUrl?.startsWith("https:") ?? false;

/** The prefix keeps a neighbouring subdomain from setting it. */
const nameOf = (context: Context, cookie: Cookie): string =>
  `${isHttps(context) ? "__Host-" : ""}shelfsync-${cookie}`;

const readCookie = (context: Context, { headers }: FastifyRequest, cookie: Cookie): string =>
  parseCookie(headers.cookie ?? "")[nameOf(context, cookie)] ?? "";

function setCookie(
  context: Context,
  reply: FastifyReply,
  cookie: Cookie,
  value: string,
  maxAge: number,
): void {
  const attributes = {
    maxAge,
    path: "/",
    httpOnly: true,
    sameSite: "lax",
    secure: isHttps(context),
  } as const;
  reply.header("set-cookie", stringifySetCookie({ name: nameOf(context, cookie), value, ...attributes }));
}

export async function sessionOf(context: Context, request: FastifyRequest): Promise<Session | undefined> {
  const [token, { signIn }] = [readCookie(context, request, "session"), context.settings];
  return signIn && token ? readSession(context.database, signIn.issuer, token) : undefined;
}

export function serveSessions(scope: FastifyInstance, context: Context): void {
  const { database, settings, log } = context;
  const sessions = new WeakMap<FastifyRequest, Session | undefined>();
  scope.addHook("onRequest", async (request, reply) => {
    reply.header("cache-control", "no-store");
    sessions.set(request, await sessionOf(context, request));
  });
  // Strangers behind the same proxy must not keep a person from loading the console, or from signing out.
  const keyGenerator = (request: FastifyRequest): string => sessions.get(request)?.subject ?? request.ip;
  scope.addHook("onRequest", scope.rateLimit({ max: REQUESTS_PER_MINUTE, keyGenerator }));

  /** Goes where the step leads, or to the console with the reason why not. */
  async function follow(
    reply: FastifyReply,
    step: (consoleUrl: string) => Promise<string>,
  ): Promise<FastifyReply> {
    const consoleUrl = `${requireSignIn(settings).publicUrl}/`;
    const next = await step(consoleUrl).catch((error: unknown) => {
      if (!(error instanceof SignInFailure)) throw error;
      log.warn({ reason: error.reason, detail: error.message }, "a sign-in failed");
      return `${consoleUrl}#sign-in=${error.reason}`;
    });
    return reply.redirect(next, 303);
  }

  scope.get("/v1/session", (request) => {
    const session = sessions.get(request);
    return {
      signInUrl: settings.signIn ? `${settings.signIn.publicUrl}/v1/session/start` : null,
      person: session ? { ...session, roles: session.roles.map((role) => omit(role, ["id"])) } : null,
    };
  });

  scope.get("/v1/session/start", (request, reply) =>
    follow(reply, async () => {
      const asksAgain = readCookie(context, request, "session") === SIGNED_OUT;
      const { url, attempt } = await beginSignIn(context, { asksAgain }, Date.now());
      setCookie(context, reply, "sign-in", attempt, SIGN_IN_SECONDS);
      return url;
    }),
  );

  scope.get("/v1/session/callback", (request, reply) =>
    follow(reply, async (consoleUrl) => {
      const { searchParams } = new URL(request.url, consoleUrl);
      const identity = await finishSignIn(
        context,
        readCookie(context, request, "sign-in"),
        searchParams,
        Date.now(),
      );
      await endSession(database, readCookie(context, request, "session"));
      setCookie(context, reply, "session", await startSession(database, identity), SESSION_SECONDS);
      setCookie(context, reply, "sign-in", "", 0);
      return consoleUrl;
    }),
  );

  scope.delete("/v1/session", async (request, reply) => {
    await endSession(database, readCookie(context, request, "session"));
    setCookie(context, reply, "session", SIGNED_OUT, SIGNED_OUT_SECONDS);
    return reply.status(204).send();
  });
}
