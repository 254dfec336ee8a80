// Lays a file over what is stored, for a plan, a replay and an apply alike.

import { hash } from "node:crypto";

import { resolveLocalTime, slug, type Sql } from "@shelfsync/catalog";
import type { Caller } from "@shelfsync/context";
import { InputError, Refusal } from "@shelfsync/runtime";
import { isEqual } from "es-toolkit";
import { z } from "zod";

import { changesOf } from "./changes";
import type { Remark } from "./checks";
import type { SellerEntry, SellerSettings } from "./file/schema";
import { refusalAt, type ReadFile } from "./file/yaml";
import { requireSellerChanges, requireSetChange } from "./permit";
import { propose, sellersOf, type Proposal, type Stored } from "./propose";
import { readRuleSets, readSetUsers } from "./queries";
import type { SellerProposal } from "./run";
import { readSeller } from "./stored";
import { child, differences } from "./tree";

/** One transaction carries them all, and a giant one would delay every seller's stock (G8). */
const MOST_CHANGED_LISTINGS = 2000;

export const fileRequest = z.strictObject({
  file: z.string().describe("The text of a rules file, in YAML or JSON"),
  tenants: z.array(slug).min(1).max(10_000).optional().describe("Only these of the file's sellers"),
});

export interface Loaded extends Proposal {
  /** The sellers for which something differs. */
  readonly changed: readonly SellerProposal[];
  /** Changes with the file's meaning, and with any stored setting of those sellers. */
  readonly fingerprint: string;
}

export async function load(
  sql: Sql,
  caller: Caller,
  { file, lines }: ReadFile,
  only: readonly string[] | undefined,
): Promise<Loaded> {
  const sets = await readRuleSets(sql, caller.tenantId);
  const named = sellersOf(file, sets.followers);
  const stray = only?.find((id) => !named.includes(id));
  if (stray !== undefined) throw new InputError(`The file has nothing for ${stray}.`);

  const [faults, notes]: [Remark[], Remark[]] = [[], []];
  const sellers = new Map<string, SellerSettings>();
  const entries: Record<string, SellerEntry> = {};
  for (const id of named.filter((each) => only?.includes(each) ?? true)) {
    const entry = child(file.sellers, id) ?? {};
    const isVisible = (caller.tenantId ?? id) === id;
    const seller = isVisible && (await readSeller(sql, id, sets.followers.get(id), listingsOf(entry)));
    if (!seller) {
      faults.push({ path: ["sellers", id], text: "there is no such seller" });
      continue;
    }
    sellers.set(id, seller);
    entries[id] = entry.holidays
      ? { ...entry, holidays: await resolveHolidays(sql, id, entry, faults, notes) }
      : entry;
  }

  const setUsers = caller.scope === "operator" ? await readSetUsers(sql) : [];
  const stored: Stored = { ...sets, setUsers, sellers };
  const proposal = propose(stored, { ...file, sellers: entries });
  if (caller.scope !== "operator") refuseSetChanges(proposal, entries, stored);
  for (const { name, before, after } of proposal.ruleSets) requireSetChange(caller, name, before, after);
  requireSellerChanges(caller, proposal.sellers.flatMap(changesOf));
  faults.push(...proposal.errors, ...tooManyListings(proposal));
  if (faults.length > 0) throw refusalAt(lines, faults);
  const changed = proposal.sellers.filter((seller) => changesOf(seller).length > 0);
  const fingerprint = hash("sha256", JSON.stringify([proposal.ruleSets, changed]), "base64url");
  return { ...proposal, changed, notes: [...notes, ...proposal.notes], fingerprint };
}

const listingsOf = ({ accounts = {} }: SellerEntry): { account: string; offerId: string }[] =>
  Object.entries(accounts).flatMap(([account, { listings = {} }]) =>
    Object.keys(listings).map((offerId) => ({ account, offerId })),
  );

/** As instants in UTC, and without those that are over. */
async function resolveHolidays(
  sql: Sql,
  tenantId: string,
  { holidays = [], timeZone }: SellerEntry,
  faults: Remark[],
  notes: Remark[],
): Promise<SellerSettings["holidays"]> {
  const resolved = [];
  for (const [index, holiday] of holidays.entries()) {
    const path = ["sellers", tenantId, "holidays", `${index}`];
    const instantOf = async (time: string): Promise<string> => {
      if (/(Z|[+-]\d\d:\d\d)$/.test(time)) return new Date(time).toISOString();
      const local = await resolveLocalTime(sql, tenantId, time);
      if (!local.unique)
        faults.push({
          path,
          text: `the clocks in ${local.timeZone} change at ${time}, so it comes twice or never`,
        });
      if ((timeZone ?? local.timeZone) !== local.timeZone)
        faults.push({ path, text: `this file also changes the time zone, so give ${time} an offset` });
      return local.at.toISOString();
    };
    const [startsAt, endsAt] = [await instantOf(holiday.startsAt), await instantOf(holiday.endsAt)];
    if (endsAt <= startsAt || Date.parse(endsAt) > Date.now()) resolved.push({ startsAt, endsAt });
    else notes.push({ path, text: "This holiday is over, and is left out" });
  }
  return resolved;
}

function refuseSetChanges(
  { ruleSets }: Proposal,
  entries: Record<string, SellerEntry>,
  { followers }: Stored,
): void {
  const joins = Object.entries(entries).some(
    ([id, { ruleSet }]) => ruleSet !== undefined && !isEqual(ruleSet, followers.get(id) ?? null),
  );
  if (joins || ruleSets.length > 0)
    throw new Refusal(
      "forbidden",
      "forbidden",
      "Changing a rule set, or which one a seller follows, needs an operator's key.",
    );
}

function tooManyListings({ sellers }: Proposal): Remark[] {
  const changed = sellers.flatMap(({ before, after }) =>
    Object.entries(after.accounts).flatMap(([id, { listings }]) =>
      Object.entries(listings).filter(([offerId, own]) =>
        differences(before.accounts[id]?.listings[offerId], own).some(
          ({ from, to }) => from !== "live" || to !== null,
        ),
      ),
    ),
  );
  if (changed.length <= MOST_CHANGED_LISTINGS) return [];
  const text = `${changed.length} listings would change, and a file may change ${MOST_CHANGED_LISTINGS}. Use a tag, or \`listings set\``;
  return [{ path: ["sellers"], text }];
}
