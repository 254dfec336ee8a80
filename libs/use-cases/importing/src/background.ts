import { meter, repeat } from "@shelfsync/runtime";

import { failSilentImports, pruneImports } from "./import-queries";
import { countOverdueProfiles } from "./profile-queries";
import { underWay, type ImportContext } from "./write";

/** The gauge covers all tenants, so every replica reports the same figure. */
export async function watchImports({ database, log, signal }: ImportContext): Promise<void> {
  meter()
    .createObservableGauge("shelfsync_overdue_imports", {
      description: "Import profiles whose file is overdue.",
    })
    .addCallback(async (result) => result.observe(await countOverdueProfiles(database)));
  await Promise.all([
    repeat({ name: "finding lost imports", log, signal }, () => failSilentImports(database).then(() => 5000)),
    repeat({ name: "pruning imports", log, signal }, () => pruneImports(database).then(() => 3_600_000)),
  ]);
  // Running imports stop at their next batch, and need the database to record that.
  await Promise.all(underWay);
}
