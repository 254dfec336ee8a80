import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";

import { openKeyring, readConnectedAccount, type Database } from "@shelfsync/catalog";
import type { HasCredentials, HasFeed } from "@shelfsync/ports";
import { meter, systemClock, type HttpSettings, type Service } from "@shelfsync/runtime";
import { readVendorSettings } from "@shelfsync/transport";
import { AccountFaults, openAccountLink } from "@shelfsync/workers";

import { claimedAccount, isFeedPath } from "./address";
import { renderLiveFeed, withheld } from "./file";

const fetches = meter().createCounter("shelfsync_feed_fetches", {
  description: "Requests for an account's offer feed, by HTTP status.",
});

/** Any replica serves any account's feed. Whatever goes wrong is a 503, on which a marketplace changes nothing. */
export async function serveFeeds(
  service: Service,
  database: Database,
  marketplaces: Readonly<Record<string, HasCredentials & Partial<HasFeed>>>,
  { host, port, publicUrl }: HttpSettings,
): Promise<void> {
  if (publicUrl === undefined) return;
  const { log, signal } = service;
  const [keyring, settings] = [openKeyring(), readVendorSettings()];

  async function render(path: string): Promise<{ type: string; text: string } | 404 | 503> {
    const key = claimedAccount(path);
    const account = key && (await readConnectedAccount(database, key));
    const marketplace = account && marketplaces[account.marketplace];
    if (!account || !marketplace) return 404;
    const credentials = keyring.open(account, account.sealedCredentials);
    if (!isFeedPath(path, account, credentials)) return 404;
    const options = { sql: database, settings, keyring, signal, account, credentials, marketplace };
    const feed = marketplace.offerFeed?.(openAccountLink({ ...options, purpose: "content" }));
    if (!feed) return 404;

    const accountLog = log.child({ tenant: account.tenantId, account: account.account });
    const faults = new AccountFaults({ database, account, clock: systemClock, log: accountLog }, "feed");
    try {
      const text = await renderLiveFeed(database, account, feed);
      await faults.clear();
      return { type: feed.contentType, text };
    } catch (error) {
      await faults.record(withheld(error instanceof Error ? error.message : String(error)));
      return 503;
    }
  }

  async function answer(path: string, response: ServerResponse): Promise<void> {
    const feed = await render(path).catch((error: unknown) => {
      log.error({ err: error }, "cannot serve a feed");
      return 503;
    });
    if (typeof feed === "number") response.writeHead(feed).end();
    // With its length given, a download that breaks off cannot pass for a shorter feed.
    else
      response
        .writeHead(200, {
          "content-type": feed.type,
          "content-length": Buffer.byteLength(feed.text),
          "cache-control": "no-store",
        })
        .end(feed.text);
    fetches.add(1, { status: response.statusCode });
  }

  const server = createServer((request, response) => void answer(request.url ?? "", response));
  await once(server.listen(port, host), "listening");
  service.onStop(() => server[Symbol.asyncDispose]());
}
