// Transactions that lost to another's locks, and can simply be run again.

import { Refusal } from "@shelfsync/runtime";

const DEADLOCK = "40P01";
export const LOCK_TIMEOUT = "55P03";

/** A shipment can lock the same stock rows in another order. */
export function retryingDeadlocks<T>(transact: () => Promise<T>): Promise<T> {
  return retrying([DEADLOCK], 3, transact);
}

/** For background work, which can outwait a frozen replica or a seller's own long transaction: a minute in all. */
export function outwaitingLocks<T>(transact: () => Promise<T>): Promise<T> {
  return retrying([DEADLOCK, LOCK_TIMEOUT], 6, transact);
}

/** For `catch`, in work that is safe to repeat. */
export function asBusy(error: unknown): never {
  if ((error as { code?: string }).code !== LOCK_TIMEOUT) throw error;
  throw new Refusal(
    "unavailable",
    "locked",
    "Another transaction holds this stock. Send it again: a repeat changes nothing.",
  );
}

async function retrying<T>(
  codes: readonly unknown[],
  attempts: number,
  transact: () => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await transact();
    } catch (error) {
      if (!codes.includes((error as { code?: string }).code) || attempt === attempts) throw error;
    }
  }
}
