// Imports the next file that 1C has asked for.

import { asRefusal, type Context } from "@shelfsync/context";
import { count, quote, type Entry } from "@shelfsync/import";
import { importStream } from "@shelfsync/importing";
import { InputError } from "@shelfsync/runtime";

import type { Outcome, Run } from "../../kind";
import type { Settings } from "../settings";
import { filesIn, type SentFile } from "../uploads/open";
import { readUploads } from "../uploads/queries";
import { dateFile } from "./dates";
import { endJob, readNextJob, type Job } from "./job-queries";
import { piecesOf } from "./pieces";
import { surveyFile } from "./survey";

export async function runNextJob(context: Context, run: Run<Settings>): Promise<Outcome> {
  const { database, signal } = context;
  const job = await readNextJob(database, run);
  if (!job) return { summary: "1C has sent no catalog yet." };
  // With nothing to do, the source goes on showing how the last file ended.
  if (job.status === "failed") throw new InputError(job.message);
  if (job.status === "done") return { summary: job.message };
  try {
    const outcome = await importJob(context, run, job);
    await endJob(database, run, { ...job, status: "done", message: outcome.summary });
    const next = await readNextJob(database, run);
    return { ...outcome, againInMs: next?.status === "queued" ? 0 : undefined };
  } catch (error) {
    // The next holder of the lease starts the file again.
    if (signal.aborted) throw error;
    const refusal = asRefusal(error);
    const message = `${job.name}: ${refusal?.message ?? "It failed on our side. The API's log has the cause."}`;
    await endJob(database, run, { ...job, status: "failed", message });
    throw refusal ? new InputError(message) : error;
  }
}

const baseName = (name: string): string => name.slice(name.lastIndexOf("/") + 1).toLowerCase();

async function importJob(context: Context, run: Run<Settings>, job: Job): Promise<Outcome> {
  const { database } = context;
  const uploads = (await readUploads(database, run)).filter(({ id }) => job.uploadIds.includes(id));
  let [exact, alike]: (SentFile | undefined)[] = [];
  let offersFollow = false;
  for await (const sent of filesIn(database, uploads)) {
    if (sent.name === job.name) exact ??= sent;
    if (baseName(sent.name) === baseName(job.name)) alike ??= sent;
    else offersFollow ||= baseName(sent.name).startsWith("offers");
  }
  const file = exact ?? alike;
  if (!file) throw new InputError(`No XML file named ${quote(job.name)} has been sent in this exchange.`);

  const survey = await surveyFile(context, run, file);
  if (survey.items === 0) return { summary: `${job.name} has no products or offers.` };
  const { countedAt, perhapsAt } = await dateFile(database, run, job.id, survey, file.arrivedAt);
  const { figures, assumeBookedAfterSeconds } = run.settings;
  // Bitrix's module puts a new GUID in each name, and the inbox follows files by their names.
  const name = baseName(job.name).replace(/_+[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/, "");
  const stream = {
    tenantId: run.tenantId,
    source: run.id,
    name,
    countedAt,
    figures,
    assumeBookedAfterSeconds,
  };
  const sellOuts = new Map<string, Entry>();
  const record = await importStream(
    context,
    stream,
    piecesOf(database, run, file, { ...survey, countedAt, perhapsAt, offersFollow }, sellOuts),
  );
  // Only a zero is safe whether the file is old or fresh (G4).
  if (perhapsAt && sellOuts.size > 0)
    await importStream(context, { ...stream, name: `${name}: sold out`, countedAt: perhapsAt }, [
      { entries: [...sellOuts.values()] },
    ]);
  const tally = `${count(record.products, "product")}, ${record.newProducts} new and ${record.changedProducts} changed.`;
  return { summary: [`${job.name}:`, tally, record.message ?? []].flat().join(" "), freshAt: countedAt };
}
