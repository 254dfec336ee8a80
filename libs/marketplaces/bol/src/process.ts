// bol answers most writes with a 202 and a process, which does the work later and can still fail.
import { lenient, listOf, parseReply, type Send, wireId, wireTime } from "@shelfsync/ports";
import { z } from "zod";

import { type Api, replyWith, type Request } from "./api";
import { LIMITS } from "./limits";

const PATH = "/shared/process-status";

const processSchema = z.object({
  status: lenient(z.string()),
  entityId: lenient(wireId),
  errorMessage: lenient(z.string()),
  createTimestamp: lenient(wireTime),
});
export type Process = z.infer<typeof processSchema>;

const acceptedSchema = z.object({ processStatusId: wireId });
const foundSchema = replyWith({ processStatuses: listOf(processSchema) });

/** Gives the process's id. */
export const startProcess = async (api: Api, request: Request, send: Send): Promise<string> =>
  parseReply(acceptedSchema, await api.write(request, send)).processStatusId;

export const getProcess = (api: Api, ticket: string): Promise<Process> =>
  api.read({ path: `${PATH}/${encodeURIComponent(ticket)}`, limit: LIMITS.processStatus }, processSchema);

/** The latest 50 for an order item or a return, whoever started them. */
export async function findProcesses(
  api: Api,
  eventType: string,
  entityId: string,
): Promise<readonly Process[]> {
  const query = { "entity-id": entityId, "event-type": eventType };
  const found = await api.read({ path: PATH, query, limit: LIMITS.processStatus }, foundSchema);
  return found.processStatuses.items;
}

export const hasEnded = ({ status }: Process): boolean =>
  status === "SUCCESS" || status === "FAILURE" || status === "TIMEOUT";
