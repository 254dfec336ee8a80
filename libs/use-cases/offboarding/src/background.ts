import { actingAs } from "@shelfsync/catalog";
import { forEachSeller, type Context } from "@shelfsync/context";
import { repeat } from "@shelfsync/runtime";

import { advanceOffboarding, alarm } from "./offboarding";
import { deleteLateTokens, listUnfinished } from "./queries";

export function advanceOffboardings({
  database,
  log,
  signal,
}: Pick<Context, "database" | "log" | "signal">): Promise<void> {
  return repeat({ name: "off-boarding", log, signal, alarm }, async () => {
    await deleteLateTokens(database);
    const leaving = await listUnfinished(database);
    await forEachSeller(log, "off-boarding", leaving, ({ tenantId, requestedBy }) =>
      actingAs(database, requestedBy).transaction((sql) => advanceOffboarding(sql, tenantId)),
    );
    return leaving.length > 0 ? 500 : 5000;
  });
}
