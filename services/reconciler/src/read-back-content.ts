import { readContent, type SettledRow } from "@shelfsync/ledger";
import type { ContentReader } from "@shelfsync/ports";
import type { AccountContext } from "@shelfsync/workers";
import { chunk } from "es-toolkit";

import { reportFindings, type Finding } from "./findings";

/** Reports and never repairs: a brand owner or another seller may outrank our words, and resending would not cure that. */
export async function readBackContent(
  context: AccountContext,
  reader: ContentReader,
  rows: readonly SettledRow[],
): Promise<void> {
  for (const batch of chunk(rows, reader.maxItems)) {
    const findings = (await readContent(context, reader, batch)).flatMap(
      ({ row, differing, shownValue }): Finding[] => {
        const isNews = !row.readSinceWrite || shownValue !== row.observedValue;
        if (!isNews || differing?.length === 0) return [];
        if (!differing)
          return [
            {
              ...row,
              status: "missing",
              cause: "not-listed",
              message: "The marketplace has no such listing",
            },
          ];
        const cause = row.agreedSinceWrite ? "edited-outside" : "write-not-shown";
        return [
          { ...row, status: "drift", cause, message: `It shows other content in: ${differing.join(", ")}` },
        ];
      },
    );
    await reportFindings(context, "content", findings);
  }
}
