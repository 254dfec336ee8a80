// Answers a marketplace's pushes. A marketplace switches off a URL that is slow or fails, so whatever goes wrong
// behind a valid URL, the push is acknowledged in time. Polls find what it told of.

import { readConnectedAccount, type AccountIdentity } from "@shelfsync/catalog";
import { hashKey, linkTo, type Context } from "@shelfsync/context";
import { accountKey } from "@shelfsync/events";
import type { Notifications, Push, PushAnswer } from "@shelfsync/ports";
import { marketplaceNamed } from "@shelfsync/registry";
import { systemClock, type Clock } from "@shelfsync/runtime";
import { memoize } from "es-toolkit";
import pLimit, { type Limit } from "p-limit";

import { countCue, openCues } from "./cues";
import { findHook } from "./queries";

const TOKEN = /^[\w-]{43}$/;
/** How long another replica goes on accepting a URL that was replaced. */
const TOKEN_KEPT_MS = 1000;
const ANSWER_WITHIN_MS = 700;
/** A push beyond these is not read, and counts as a cue that names no order. */
const MOST_WAITING = 200;
const ACKNOWLEDGED: PushAnswer = { status: 200 };

/** What stands behind one account's URL. */
export interface Hook {
  /** The account's key. */
  readonly key: string;
  answer(push: Push): Promise<PushAnswer>;
  /** For a push that is over the account's rate limit. */
  skip(): void;
}

/** One account's port, which may keep things in memory, such as the keys that sign. */
interface Reader {
  readonly revision: string;
  readonly port: () => Notifications | undefined;
  /** One push at a time, so that one account's flood takes one connection at most (G8). */
  readonly inTurn: Limit;
}

const hooksByToken = new Map<string, Promise<Hook | undefined>>();

/** So that a change made through this replica holds here at once. */
export const forgetTokens = (): void => hooksByToken.clear();

/** Gives the function that finds a token's hook. `findOther` is asked for a token that is no account's. */
export function openReceiver(
  context: Context,
  findOther: (tokenHash: Buffer) => Promise<Hook | undefined>,
  clock: Clock = systemClock,
): (token: string) => Promise<Hook | undefined> {
  const { database, keyring, log } = context;
  const cues = openCues(database, clock, log);
  const readers = new Map<string, Reader>();

  async function readHook(hash: Buffer): Promise<Hook | undefined> {
    const key = await findHook(database, hash);
    const account = key && (await readConnectedAccount(database, key));
    if (!account) return findOther(hash);
    let reader = readers.get(accountKey(account));
    if (reader?.revision !== account.revision) {
      const port = memoize(() =>
        marketplaceNamed(account.marketplace).notifications?.(
          linkTo(context, account, keyring.open(account, account.sealedCredentials)),
        ),
      );
      reader = { revision: account.revision, port, inTurn: pLimit(1) };
      readers.set(accountKey(account), reader);
    }
    return hookOf(account, hash, reader);
  }

  function hookOf(account: AccountIdentity, hash: Buffer, { port, inTurn }: Reader): Hook {
    const { tenantId, marketplace } = account;

    async function receive(push: Push): Promise<PushAnswer> {
      try {
        const answer = (await port()?.receive?.(push)) ?? { status: 404 };
        const isAccepted = answer.status < 300;
        countCue(marketplace, answer.cue ? "cued" : isAccepted ? "ignored" : "refused");
        if (answer.cue) cues.cue(account, answer.cue.orderIds);
        if (isAccepted) cues.note(hash);
        return answer;
      } catch (error) {
        countCue(marketplace, "failed");
        log.warn({ err: error, tenant: tenantId, account: account.account }, "could not read a notification");
        return ACKNOWLEDGED;
      }
    }

    function skip(): void {
      countCue(marketplace, "limited");
      cues.cue(account, []);
    }

    function answer(push: Push): Promise<PushAnswer> {
      if (inTurn.pendingCount >= MOST_WAITING) {
        skip();
        return Promise.resolve(ACKNOWLEDGED);
      }
      return new Promise((resolve) => {
        const cancel = clock.after(ANSWER_WITHIN_MS, () => resolve(ACKNOWLEDGED));
        void inTurn(receive, push).then(resolve).finally(cancel);
      });
    }

    return { key: accountKey(account), answer, skip };
  }

  return async (token) => {
    if (!TOKEN.test(token)) return undefined;
    let hook = hooksByToken.get(token);
    if (!hook) {
      hooksByToken.set(token, (hook = readHook(hashKey(token))));
      clock.after(TOKEN_KEPT_MS, () => hooksByToken.delete(token));
    }
    return hook;
  };
}
