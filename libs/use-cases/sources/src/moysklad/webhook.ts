// MoySklad's webhook is only a cue for an early run. It is unsigned, so its body is never read.

import { randomBytes } from "node:crypto";

import { hashKey, type Context } from "@shelfsync/context";
import type { Hook } from "@shelfsync/notifications";
import { Refusal } from "@shelfsync/runtime";
import { throttle } from "es-toolkit";
import { z } from "zod";

import type { SourceKey } from "../kind";
import { cueSource } from "../queries";
import { rowsOf } from "./calls";
import type { Client } from "./client";
import { findHookSource, saveHook } from "./hook-queries";

const PATH = "/entity/webhookstock";
const LEAST_RUN_GAP_MS = 3000;
const CUE_GAP_MS = 500;

const subscription = z.object({ id: z.guid(), url: z.string(), enabled: z.boolean() });

/** Gives a note if it could not. Polls find every change all the same. */
export async function subscribe(
  { database, settings }: Context,
  client: Client,
  key: SourceKey,
): Promise<string[]> {
  if (!settings.publicUrl) return [];
  const prefix = `${settings.publicUrl}/v1/notifications/`;
  const token = randomBytes(32).toString("base64url");
  try {
    // MoySklad allows five, so one that is switched off, or that a deleted source has left, is used again.
    let spareId: string | undefined;
    for (const { id, url, enabled } of await client({ path: PATH }, rowsOf(subscription))) {
      if (!url.startsWith(prefix)) continue;
      const owner = await findHookSource(database, hashKey(url.slice(prefix.length)));
      const isOurs = owner?.tenantId === key.tenantId && owner.id === key.id;
      if (isOurs && enabled) return [];
      if (isOurs || !owner) spareId = id;
    }
    await saveHook(database, key, hashKey(token));
    const body = { url: prefix + token, stockType: "stock", reportType: "bystore", enabled: true };
    await client(
      spareId === undefined
        ? { method: "POST", path: PATH, body }
        : { method: "PUT", path: `${PATH}/${spareId}`, body },
      z.unknown(),
    );
    return [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const why = error.message.replaceAll(token, "[secret]");
    return [
      `There is no webhook, which takes a paid plan and an administrator's token, so changes wait for the next poll. ${why}`,
    ];
  }
}

/** Gives the function that finds the source behind a token's hash. */
export function openSourceHooks({
  database,
  log,
}: Context): (tokenHash: Buffer) => Promise<Hook | undefined> {
  const hooks = new Map<string, Hook>();

  function hookOf(source: SourceKey, key: string): Hook {
    const cue = throttle(() => {
      cueSource(database, source, LEAST_RUN_GAP_MS).catch((error: unknown) =>
        log.warn({ err: error }, "could not cue a source"),
      );
    }, CUE_GAP_MS);
    return { key, skip: cue, answer: () => (cue(), Promise.resolve({ status: 204 })) };
  }

  return async (tokenHash) => {
    const source = await findHookSource(database, tokenHash);
    if (!source) return undefined;
    const key = `${source.tenantId}/source/${source.id}`;
    if (!hooks.has(key)) hooks.set(key, hookOf(source, key));
    return hooks.get(key);
  };
}
