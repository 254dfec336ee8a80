// G11: a request starts within 900 ms of a check of the modes and the kill switch, or not at all.

import { renewLease } from "@shelfsync/ledger";
import type { Send, Write } from "@shelfsync/ports";
import type { VendorLink } from "@shelfsync/transport";

import type { Batch, Lane } from "./types";

export const PERMIT_MS = 900;
const LEASE_MARGIN_MS = 5000;

/** A lease this long outlasts one request. */
export const requestLeaseMs = (link: VendorLink): number => link.timeoutMs + LEASE_MARGIN_MS;

/** Sends a batch's requests. The claim gave the first permit, and renewing the lease gives another. */
export function leasedSend<W extends Write>({ context, link, policy, key }: Lane<W>, batch: Batch<W>): Send {
  // The lane took these for the first request, before it claimed the rows.
  const prepaid = new Set(policy.writer.limits.map(({ name }) => name));
  // A claim does not check the order gate, and may have come long after the selection that did.
  let permittedAt = batch.claimedAt > batch.staleAt ? -Infinity : batch.claimedAt;
  let renewal: Promise<void> | undefined;

  async function renew(): Promise<void> {
    const askedAt = context.clock.nowMs();
    if (askedAt > batch.staleAt) return;
    const renewed = await renewLease(context.database, key, context.fence, batch, requestLeaseMs(link));
    // A refusal also ends what is left of the earlier permit.
    permittedAt = renewed ? askedAt : -Infinity;
  }

  async function permit(): Promise<() => boolean> {
    // A write of several requests, or one that had to wait, checks the kill switch again.
    if (context.clock.nowMs() - permittedAt > PERMIT_MS / 2)
      await (renewal ??= renew().finally(() => (renewal = undefined)));
    return () => context.clock.nowMs() - permittedAt < PERMIT_MS;
  }

  return (request) => {
    const unpaid = request.limits.filter(({ name }) => !prepaid.delete(name));
    return link.send(request, permit, unpaid);
  };
}

/** Sends a write that has no ledger row, and so no lease. `isPermitted` is asked before each request. */
export function permittedSend(link: VendorLink, isPermitted: () => Promise<boolean>): Send {
  return (request) =>
    link.send(request, async () => {
      const askedAt = performance.now();
      const permitted = await isPermitted();
      return () => permitted && performance.now() - askedAt < PERMIT_MS;
    });
}
