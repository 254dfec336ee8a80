import { deleteOffboardedErpSources, saveErpConnectorError } from "@shelfsync/catalog";
import { erpConnectorName } from "@shelfsync/events";
import { repeat } from "@shelfsync/runtime";
import { z } from "zod";

import { askConnect, removeConnector, type ErpContext } from "./connectors";
import { listConnectorsToCheck } from "./queries";

const CHECK_INTERVAL_MS = 15_000;

const state = z.object({ state: z.string(), trace: z.string().optional() });
const status = z.object({ connector: state, tasks: z.array(state) });
const statuses = z.record(z.string(), z.object({ status }));

/** Restarts failed connectors and says why they failed, and removes those that no source uses. */
export function watchErpConnectors(context: ErpContext): Promise<void> {
  const { database, log, signal } = context;
  return repeat({ name: "checking ERP connectors", log, signal }, async () => {
    await deleteOffboardedErpSources(database);
    const connectors = await listConnectorsToCheck(database);
    if (connectors.length === 0) return CHECK_INTERVAL_MS;
    const all = statuses.parse(await askConnect(context, "GET", "/connectors?expand=status"));
    for (const { stream, used } of connectors) {
      if (used) await checkConnector(context, stream, all[erpConnectorName(stream)]?.status);
      else await removeConnector(context, stream);
    }
    return CHECK_INTERVAL_MS;
  });
}

async function checkConnector(
  context: ErpContext,
  stream: string,
  reported: z.infer<typeof status> | undefined,
): Promise<void> {
  const failed = reported && [reported.connector, ...reported.tasks].find((each) => each.state === "FAILED");
  const error = reported
    ? failed && rootCause(failed.trace)
    : "Kafka Connect does not have it. Declare the source again";
  await saveErpConnectorError(context.database, stream, error);
  const restart = `/connectors/${erpConnectorName(stream)}/restart?includeTasks=true&onlyFailed=true`;
  if (failed) await askConnect(context, "POST", restart);
}

/** The last exception that a Java stack trace names. */
function rootCause(trace = ""): string {
  return trace.split("\n").findLast((line) => /^(Caused by: )?[\w.$]+(: |$)/.test(line)) ?? "";
}
