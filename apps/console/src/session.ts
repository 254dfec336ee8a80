// The console acts with a key, which it stores, or for a person, whose session is a cookie that it cannot read.

import type { Item, Proof } from "@shelfsync/client";
import { QueryClient } from "@tanstack/react-query";

import { t } from "./language/text";
import { createStore } from "./store";

const STORED_AS = "shelfsync-key";
const ACTING_FOR = "shelfsync-acting-for";
export const FLEET = "*";

export type Role = Item<"GET /people">["role"];

export interface Person {
  readonly subject: string;
  readonly email: string | null;
  readonly isEmailVerified: boolean;
  readonly roles: readonly { tenant: string | null; tenantName: string | null; role: Role }[];
}

/** The reply of `GET /v1/session`. */
interface Visit {
  readonly signInUrl: string | null;
  readonly person: Person | null;
}

interface Session {
  readonly key: string | null;
  /** Absent until it has been read, which a key does not need. */
  readonly visit?: Visit;
  /** The seller that was last chosen in this tab, or `FLEET`. */
  readonly actingFor: string;
  readonly endedBecause?: string;
}

/** Errors show at once, and the next refresh is the retry. A laptop that thinks it is offline may still reach loopback. */
export const cache = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

export const session = createStore<Session>({
  key: sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS),
  actingFor: sessionStorage.getItem(ACTING_FOR) ?? "",
});

const update = (change: Partial<Session>): void => session.set({ ...session.get(), ...change });

export function currentProof(): Proof {
  const { key, actingFor } = session.get();
  return key === null ? { actingFor } : { key };
}

export function signIn(key: string, storage: Storage): void {
  forgetKey();
  storage.setItem(STORED_AS, key);
  update({ key });
}

export function forgetKey(endedBecause?: string): void {
  sessionStorage.removeItem(STORED_AS);
  localStorage.removeItem(STORED_AS);
  cache.clear();
  update({ key: null, endedBecause });
}

export const showWhyNotSignedIn = (endedBecause: string): void => update({ endedBecause });

export function actFor(actingFor: string): void {
  sessionStorage.setItem(ACTING_FOR, actingFor);
  cache.clear();
  update({ actingFor });
}

const askSession = (method: string): Promise<Response | undefined> =>
  fetch("/v1/session", { method }).then(
    (reply) => (reply.ok ? reply : undefined),
    () => undefined,
  );

/** Reads who is signed in, and their roles. */
export async function readVisit(): Promise<void> {
  const visit = (await (await askSession("GET"))?.json()) as Visit | undefined;
  const before = session.get().visit;
  if (visit && before?.person && !visit.person) forgetKey(t("Your session has ended. Sign in again."));
  if (visit) update({ visit });
  else if (!before)
    update({
      visit: { signInUrl: null, person: null },
      endedBecause: t("The API does not answer. Load this page again."),
    });
}

/** Of a key and a session alike, so that the next person at this device finds neither. */
export async function signOut(): Promise<void> {
  const { visit } = session.get();
  const hasEnded = await askSession("DELETE");
  if (visit?.person && !hasEnded) throw new Error(t("You are still signed in, as the API does not answer."));
  update({ visit: visit && { ...visit, person: null } });
  forgetKey();
}
