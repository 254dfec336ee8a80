// A proposal as people read it.

import { z } from "zod";

import type { Remark } from "./checks";
import { lineAt } from "./file/yaml";
import type { Lines } from "./file/yaml-thread";
import type { Proposal } from "./propose";
import type { SellerProposal } from "./run";
import { differences, type Difference } from "./tree";

export const settingChange = z.object({
  tenant: z.string().nullable().describe("Null for a rule set"),
  path: z.array(z.string()).describe("From the seller's entry, or else from the top of the file"),
  from: z.unknown().describe("Null where it is not set"),
  to: z.unknown(),
  line: z.int().nullable().describe("Null where it follows from another change, such as its rule set's"),
});
type SettingChange = z.infer<typeof settingChange>;

export const note = z.object({ line: z.int(), text: z.string() });

export const changesOf = ({ before, after }: SellerProposal): Difference[] => differences(before, after);

export function listChanges({ ruleSets, sellers }: Proposal, lines: Lines): SettingChange[] {
  const describe = (tenant: string | null, { path, from = null, to = null }: Difference): SettingChange => {
    const inFile = tenant === null ? path : ["sellers", tenant, ...path];
    const { line, depth } = lineAt(lines, inFile);
    return { tenant, path: [...path], from, to, line: depth === inFile.length ? line : null };
  };
  return [
    ...ruleSets.flatMap(({ name, before, after }) => {
      const inside = differences(before, after);
      return (inside.length > 0 ? inside : [{ path: [], from: before, to: after }]).map((difference) =>
        describe(null, { ...difference, path: ["ruleSets", name, ...difference.path] }),
      );
    }),
    ...sellers.flatMap((seller) => changesOf(seller).map((change) => describe(seller.tenantId, change))),
  ];
}

export const listNotes = (notes: readonly Remark[], lines: Lines): z.infer<typeof note>[] =>
  notes.map(({ path, text }) => ({ line: lineAt(lines, path).line, text }));
