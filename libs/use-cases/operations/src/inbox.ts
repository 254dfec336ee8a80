import type { Context } from "@shelfsync/context";
import { minorDigits } from "@shelfsync/domain";

import { readInboxGroups, type InboxGroup } from "./inbox-queries";

/** The `limit` groups with the most money at risk, and how many items each cause has in all. */
export async function readInbox(
  { database, settings }: Pick<Context, "database" | "settings">,
  tenantId: string | null,
  { limit, cause }: { limit: number; cause?: string },
): Promise<{ items: InboxGroup[]; causes: Record<string, number> }> {
  const groups = await readInboxGroups(database, tenantId);
  const causes: Record<string, number> = {};
  for (const group of groups) causes[group.cause] = (causes[group.cause] ?? 0) + group.count;

  const worth = ({ atRiskMinor, currency }: InboxGroup): number =>
    (atRiskMinor / 10 ** minorDigits(currency)) * (settings.rankingRates[currency] ?? 1);
  const items = groups
    .filter((group) => cause === undefined || group.cause === cause)
    .sort((a, b) => worth(b) - worth(a) || a.since.getTime() - b.since.getTime());
  return { items: items.slice(0, limit), causes };
}
