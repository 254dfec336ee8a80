// Facts about a business that Yandex tells only 100 times an hour, kept for all services.
import { DAY_MS, MINUTE_MS, readCache, VendorError } from "@shelfsync/ports";
import type { z } from "zod";

import type { Api } from "./api";

const FRESH_MS = 15 * MINUTE_MS;
const RETRY_MS = 2 * MINUTE_MS;
const FALLBACK_MS = 7 * DAY_MS;
const REFRESH_INTERVAL_MS = 5 * MINUTE_MS;

export interface Cached<T> {
  /** While Yandex cannot answer, the last answer stands: a sell-out must not wait for a warehouse list. */
  get(): Promise<T>;
  fetch(): Promise<T>;
  /** Asks again because of something that the answer does not explain, but seldom for the same reason. */
  refresh(reason: string): Promise<T>;
  /** The same, where an old answer would do lasting harm: it throws until Yandex gives a new one. */
  refreshOrThrow(reason: string): Promise<T>;
}

export function cached<T>(api: Api, name: string, schema: z.ZodType<T>, ask: () => Promise<T>): Cached<T> {
  const { cache } = api.connection;
  const key = `${api.business}/${name}`;
  const stored = (at: string): Promise<T | undefined> => readCache(api.connection, at, schema);

  async function fetch(): Promise<T> {
    const value = await ask();
    await cache.set(key, value, FRESH_MS);
    await cache.set(`${key}/last`, value, FALLBACK_MS);
    return value;
  }

  async function get(): Promise<T> {
    try {
      return (await stored(key)) ?? (await fetch());
    } catch (error) {
      const last = error instanceof VendorError && error.kind !== "account" && (await stored(`${key}/last`));
      if (!last) throw error;
      await cache.set(key, last, RETRY_MS);
      return last;
    }
  }

  async function refreshOrThrow(reason: string): Promise<T> {
    if (await cache.get(`${key}/asked/${reason}`)) return get();
    const value = await fetch();
    await cache.set(`${key}/asked/${reason}`, true, REFRESH_INTERVAL_MS);
    return value;
  }

  async function refresh(reason: string): Promise<T> {
    try {
      return await refreshOrThrow(reason);
    } catch (error) {
      if (!(error instanceof VendorError)) throw error;
      // A failure counts too, or repeating it would use up the hour's calls and then make writes wait.
      await cache.set(`${key}/asked/${reason}`, true, REFRESH_INTERVAL_MS);
      return get();
    }
  }

  return { get, fetch, refresh, refreshOrThrow };
}
