// A real OpenID provider on loopback, and replicas of the API that trust it. The stack's own API has no provider.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { openKeyring } from "@shelfsync/catalog";
import { readVendorSettings } from "@shelfsync/transport";
import Provider from "oidc-provider";

import { readSignInSettings } from "../../libs/use-cases/context/src/sign-in-settings";
import { buildServer } from "../../services/api/src/http/server";
import { routes } from "../../services/api/src/routes";
import { stackAddresses, stackEnvironment } from "../stack";
import { database } from "./shop";

const CLIENT = { client_id: "shelfsync", client_secret: "the client's secret" };
const SIGNING_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
// The provider's own page would fetch a font from the internet.
const LOGIN_PAGE = `<!doctype html><link rel="icon" href="data:,"><form method="post">
  <label>Account <input name="account"></label> <button>Continue</button> <button name="deny">Deny</button></form>`;

async function startProvider(cleanup, redirectUri, { emailInIdToken }) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  cleanup.defer(() => server.close().closeAllConnections());
  const self = { issuer: `http://127.0.0.1:${server.address().port}`, accounts: new Map(), isDown: false };
  const provider = new Provider(self.issuer, {
    clients: [{ ...CLIENT, redirect_uris: [redirectUri], token_endpoint_auth_method: "client_secret_post" }],
    jwks: { keys: [SIGNING_KEY] },
    cookies: { keys: ["for the provider's cookies"] },
    claims: { email: ["email", "email_verified"] },
    conformIdTokenClaims: !emailInIdToken,
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...self.accounts.get(sub) }) }),
  });
  const answer = provider.callback();

  async function logIn(request, response) {
    const form = new URLSearchParams(await text(request));
    if (form.has("deny")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const accountId = form.get("account");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email");
    const consent = { grantId: await grant.save() };
    return provider.interactionFinished(request, response, { login: { accountId }, consent });
  }

  server.on("request", (request, response) => {
    if (self.isDown) request.destroy();
    else if (!request.url.startsWith("/interaction/")) void answer(request, response);
    else if (request.method === "POST") void logIn(request, response);
    else response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
  });
  return self;
}

/** It runs no background jobs, so it takes none of the stack's. */
async function startReplica(cleanup, settings, logged) {
  const note = (...line) => logged.push(line);
  const context = {
    database,
    keyring: openKeyring(stackEnvironment()),
    settings,
    vendorSettings: readVendorSettings(stackEnvironment()),
    log: { warn: note, error: note },
    signal: new AbortController().signal,
  };
  const server = await buildServer(context, database, routes);
  cleanup.defer(() => {
    server.server.closeAllConnections();
    return server.close();
  });
  return server.listen({ host: "127.0.0.1", port: 0 });
}

export async function startSignIn(cleanup) {
  const settings = { operatorKey: stackAddresses().apiKey, requestsPerMinute: 6000, rankingRates: {} };
  const logged = [];
  const addReplica = () => startReplica(cleanup, settings, logged);
  const url = (settings.publicUrl = await addReplica());
  const addProvider = (options = {}) => startProvider(cleanup, `${url}/v1/session/callback`, options);
  /** As a restart with other settings would. */
  function trust({ issuer }, clientSecret = CLIENT.client_secret) {
    settings.signIn = readSignInSettings(url, {
      SHELFSYNC_OIDC_ISSUER: issuer,
      SHELFSYNC_OIDC_CLIENT_ID: CLIENT.client_id,
      SHELFSYNC_OIDC_CLIENT_SECRET: clientSecret,
    });
  }
  async function asOperator(method, path, body?, key = settings.operatorKey) {
    const reply = await fetch(`${url}/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
    return { status: reply.status, body: await reply.json() };
  }
  const provider = await addProvider();
  trust(provider);
  return { url, settings, provider, logged, addReplica, addProvider, trust, asOperator };
}

/** As much of a browser as signing in takes. All servers are on one host, so they share its cookies. */
export class Visitor {
  cookies = new Map();

  constructor(readonly url) {}

  async fetch(address, { headers, ...init } = {}) {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const reply = await fetch(address, { ...init, redirect: "manual", headers: { cookie, ...headers } });
    for (const line of reply.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return reply;
  }

  async redirectOf(address, init?) {
    return new URL((await this.fetch(address, init)).headers.get("location"), address);
  }

  begin() {
    return this.redirectOf(`${this.url}/v1/session/start`);
  }

  /** Fills in the provider's form, and gives the address to which it sends the browser back. */
  async answer(form, providerPage?) {
    for (const name of this.cookies.keys()) if (name.startsWith("_session")) this.cookies.delete(name);
    const loginPage = await this.redirectOf(providerPage ?? (await this.begin()));
    return this.redirectOf(
      await this.redirectOf(loginPage, { method: "POST", body: new URLSearchParams(form) }),
    );
  }

  /** Gives where it ends. */
  async signIn(account) {
    return (await this.redirectOf(await this.answer({ account }))).href;
  }

  async person() {
    return (await (await this.fetch(`${this.url}/v1/session`)).json()).person;
  }

  async call(actingFor, method, path, body?, headers = {}) {
    const reply = await this.fetch(`${this.url}/v1${path}`, {
      method,
      headers: {
        "shelfsync-acting-for": actingFor,
        ...(body && { "content-type": "application/json" }),
        ...headers,
      },
      body: body && JSON.stringify(body),
    });
    const isJson = reply.headers.get("content-type")?.includes("json");
    return { status: reply.status, body: await (isJson ? reply.json() : reply.text()) };
  }
}
