// Runs an account's probes, one after another, on budget that the real work can spare.

import {
  NotTried,
  VendorError,
  type Connection,
  type HasDirectory,
  type Probe,
  type ReplyParse,
} from "@shelfsync/ports";
import type { Log } from "@shelfsync/runtime";
import type { VendorLink } from "@shelfsync/transport";

import { differencesOf } from "./differences";
import { NoBudget, toFinding } from "./finding";
import type { Finding } from "./report";

const CREDENTIALS = { call: "Credentials", purpose: "The checks made when connecting" };

interface ProbeRun {
  readonly marketplace: Pick<HasDirectory, "directory" | "probes">;
  readonly link: VendorLink;
  readonly log: Log;
  readonly signal: AbortSignal;
  /** Called after each probe. It ends the run by throwing. */
  readonly onProgress: (probesDone: number) => Promise<void>;
}

export async function runProbes(run: ProbeRun): Promise<{ calls: Finding[]; credentialsExpireAt?: Date }> {
  const { marketplace, link, log, signal, onProgress } = run;
  let statuses: (number | null)[] = [];
  let parses: ReplyParse[] = [];
  const connection: Connection = {
    ...link,
    async call(request) {
      if (!(await link.budget.takeSpare(request.limits)))
        throw new NoBudget("Its request limit has nothing to spare.");
      const at = statuses.push(null) - 1;
      const reply = await link.send(request, () => Promise.resolve(() => true), []);
      statuses[at] = reply.status;
      // This replaces the link's own `onParse`, so that what a probe cannot read goes to the report and not to the inbox.
      return { ...reply, onParse: (parse) => void parses.push(parse) };
    },
  };

  async function attempt(probe: Probe): Promise<Finding> {
    [statuses, parses] = [[], []];
    try {
      const further = (await probe.run(new Date())) ?? [];
      return toFinding(probe, { statuses, differences: [...parses.flatMap(differencesOf), ...further] });
    } catch (error) {
      if (!(error instanceof VendorError || error instanceof NotTried || signal.aborted))
        log.error({ err: error, call: probe.call }, "a probe failed");
      return toFinding(probe, { statuses, differences: parses.flatMap(differencesOf), error });
    }
  }

  let probes: readonly Probe[];
  try {
    probes = marketplace.probes(connection);
  } catch (error) {
    if (!(error instanceof VendorError)) throw error;
    return { calls: [toFinding(CREDENTIALS, { statuses, differences: [], error })] };
  }
  const calls: Finding[] = [];
  for (const probe of probes) await onProgress(calls.push(await attempt(probe)));

  // The credentials are checked last, as that repeats some of those reads and must not take their budget.
  let credentialsExpireAt: Date | undefined;
  const credentials = await attempt({
    ...CREDENTIALS,
    async run(now) {
      ({ credentialsExpireAt } = await marketplace.directory(connection).identify(now));
      return undefined;
    },
  });
  return { calls: [credentials, ...calls], credentialsExpireAt };
}
