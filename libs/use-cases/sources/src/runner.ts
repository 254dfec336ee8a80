// Every replica of the API runs the sources that are due, each under a lease.

import { asRefusal, type Context } from "@shelfsync/context";
import { Interruption } from "@shelfsync/importing";
import { backoffMs, meter, repeat, sleep } from "@shelfsync/runtime";

import { KINDS } from "./kinds";
import { openSettings } from "./manage";
import {
  countAilingSources,
  leaseDueSources,
  releaseLease,
  renewLease,
  saveFault,
  saveOutcome,
  type Lease,
} from "./queries";

const RUNS_AT_ONCE = 100;
const LOOK_EVERY_MS = 500;
const RENEW_EVERY_MS = 5000;

export async function runSources(context: Context): Promise<void> {
  const { database, log, signal } = context;
  meter()
    .createObservableGauge("shelfsync_ailing_sources", {
      description: "Sources that keep failing or have gone quiet. Every replica reports them all.",
    })
    .addCallback(async (result) => result.observe(await countAilingSources(database)));
  const runs = new Set<Promise<void>>();
  await repeat({ name: "running sources", log, signal }, async () => {
    for (const lease of await leaseDueSources(database, RUNS_AT_ONCE - runs.size)) {
      const run = runUnderLease(context, lease)
        .catch((error: unknown) =>
          log.error(
            { err: error, tenant: lease.tenantId, source: lease.id },
            "a source's run was not recorded",
          ),
        )
        .finally(() => runs.delete(run));
      runs.add(run);
    }
    return LOOK_EVERY_MS;
  });
  await Promise.all(runs);
}

async function runUnderLease(context: Context, lease: Lease): Promise<void> {
  const { database, log } = context;
  const ended = new AbortController();
  const signal = AbortSignal.any([context.signal, ended.signal]);
  const renewing = repeat({ name: "renewing a source's lease", log, signal }, async () => {
    await sleep(RENEW_EVERY_MS, signal);
    if (!signal.aborted && !(await renewLease(database, lease)))
      ended.abort(new Interruption("its source was saved, paused, deleted or taken over"));
    return 0;
  });
  let againInMs: number | undefined;
  try {
    const kind = KINDS[lease.kind];
    if (!kind) throw new Error(`There is no kind of source ${lease.kind}`);
    const outcome = await kind.run(
      { ...context, signal },
      { ...lease, settings: openSettings(context, lease) },
    );
    await saveOutcome(database, lease, outcome);
    againInMs = outcome.againInMs;
  } catch (error) {
    const refusal = asRefusal(error);
    if (!refusal && !signal.aborted)
      log.error({ err: error, tenant: lease.tenantId, source: lease.id }, "a source failed");
    if (!signal.aborted)
      await saveFault(
        database,
        lease,
        refusal?.message ?? "It failed on our side. The API's log has the cause.",
      );
    againInMs = signal.aborted ? 0 : backoffMs(lease.failures + 1, 10_000, 3_600_000);
  } finally {
    ended.abort();
    await renewing;
  }
  await releaseLease(database, lease, againInMs);
}
