// Plan, replay and apply. Each reads the file, and lays it over the stored settings.

import { labelChanges, lockSettings } from "@shelfsync/catalog";
import type { Caller } from "@shelfsync/context";
import { Refusal } from "@shelfsync/runtime";
import { z } from "zod";

import { changesOf, listChanges, listNotes, note, settingChange } from "./changes";
import { readRulesFile, refusalAt } from "./file/yaml";
import { fileRequest, load } from "./load";
import { checkAgainstFacts, checkGoingLive, refusalsOf } from "./outside-checks";
import { planEffects } from "./plan";
import { accountEffect } from "./plan/schema";
import { lockRuleSets, saveApplied, saveRuleSets } from "./queries";
import { replaySellers } from "./replay";
import { sellerReplay } from "./replay/schema";
import type { Run } from "./run";
import { within, writeSeller } from "./write";

const described = z.object({
  changes: z.array(settingChange).describe("The settings that differ from those stored"),
  notes: z.array(note).describe("What in the file has no effect, or would be refused"),
});

export const planReply = described.extend({
  plan: z.string().describe("Give this to apply, which refuses if the settings have moved since"),
  effects: z.array(accountEffect).describe("For each account on which something would move or be held"),
});

export async function planRules(
  run: Run,
  caller: Caller,
  { file, tenants }: z.output<typeof fileRequest>,
): Promise<z.infer<typeof planReply>> {
  const read = await readRulesFile(file, run.signal);
  const proposal = await load(run.database, caller, read, tenants);
  const { changed } = proposal;
  const faults = await checkAgainstFacts(run, changed);
  if (faults.length > 0) throw refusalAt(read.lines, faults);
  // Only notes, so that an account which is not ready yet can see what going live would send.
  const notes = [...proposal.notes];
  for (const seller of changed) notes.push(...(await checkGoingLive(run.database, seller)));
  return {
    changes: listChanges(proposal, read.lines),
    notes: listNotes(notes, read.lines),
    plan: proposal.fingerprint,
    effects: await planEffects(run, changed),
  };
}

export const replayRequest = fileRequest.extend({ days: z.int().min(1).max(90) });
export const replayReply = described.extend({ sellers: z.array(sellerReplay) });

export async function replayRules(
  run: Run,
  caller: Caller,
  { file, tenants, days }: z.output<typeof replayRequest>,
): Promise<z.infer<typeof replayReply>> {
  const read = await readRulesFile(file, run.signal);
  const proposal = await load(run.database, caller, read, tenants);
  return {
    changes: listChanges(proposal, read.lines),
    notes: listNotes(proposal.notes, read.lines),
    sellers: await replaySellers(run, proposal.sellers, days),
  };
}

export const applyRequest = fileRequest.extend({
  plan: z.string().describe("What the plan of this file gave"),
});
export const applyReply = described.extend({
  change: z.string().nullable().describe("What to revert, for one seller or all. Null if nothing differed"),
});

/** All sellers go in one transaction, so an error leaves every one of them as it was. */
export async function applyRules(
  run: Run,
  caller: Caller,
  { file, tenants, plan }: z.output<typeof applyRequest>,
): Promise<z.infer<typeof applyReply>> {
  const read = await readRulesFile(file, run.signal);
  const proposal = await load(run.database, caller, read, tenants);
  const reply = { changes: listChanges(proposal, read.lines), notes: listNotes(proposal.notes, read.lines) };
  if (reply.changes.length === 0) return { ...reply, change: null };
  refuseIfMoved(proposal.fingerprint, plan);
  const { changed } = proposal;
  const faults = await checkAgainstFacts(run, changed);
  if (faults.length > 0) throw refusalAt(read.lines, faults);

  return run.database.transaction(async (sql) => {
    if (caller.scope === "operator") await lockRuleSets(sql);
    await lockSettings(
      sql,
      changed.map(({ tenantId }) => tenantId),
    );
    refuseIfMoved((await load(sql, caller, read, tenants)).fingerprint, plan);
    const change = await labelChanges(sql, "rules");
    await saveRuleSets(sql, proposal.ruleSets);
    for (const seller of changed) {
      await writeSeller(within(run, sql), seller, async (path, write) => {
        const refused = await refusalsOf(["sellers", seller.tenantId, ...path], write);
        if (refused.length > 0) throw refusalAt(read.lines, refused);
      });
      // After the writes, so that the checks see the file's own mappings.
      const objections = await checkGoingLive(sql, seller);
      if (objections.length > 0) throw refusalAt(read.lines, objections);
      run.signal.throwIfAborted();
    }
    const sets = proposal.ruleSets.map(({ name, before, after }) => ({
      path: [name],
      from: before,
      to: after,
    }));
    await saveApplied(sql, change, [
      ...changed.map((seller) => ({ tenantId: seller.tenantId, differences: changesOf(seller) })),
      ...(sets.length > 0 ? [{ tenantId: null, differences: sets }] : []),
    ]);
    return { ...reply, change };
  });
}

function refuseIfMoved(fingerprint: string, planned: string): void {
  if (fingerprint !== planned)
    throw new Refusal(
      "conflict",
      "plan-outdated",
      "The settings or the file have changed since the plan. Nothing was applied. Plan again.",
    );
}
