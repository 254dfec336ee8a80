import type { Command } from "@commander-js/extra-typings";

import { api, listAll } from "../api";
import { forTenant, wholeNumber } from "../options";
import { print, printList } from "../output";
import { readingOf, withReadingFlags } from "./options";

const YEAR_MINUTES = 366 * 24 * 60;
const FIELDS = ["id", "encoding", "warehouse", "zeroMissingIn", "freshAt", "overdueAt", "columns"] as const;

export function addProfileCommands(program: Command): void {
  const profiles = program
    .command("import-profile")
    .description("save how a seller's recurring file is read, and when it is overdue");
  withReadingFlags(forTenant(profiles.command("save <id>")))
    .description("save a profile for `shelfsync import FILE --profile ID`, replacing all of its settings")
    .option("--zero-missing-in <warehouse...>", "in these warehouses, set a SKU that the file lacks to zero")
    .option(
      "--count-age-minutes <minutes>",
      "take a file with no --counted-at as counted this long before it arrived",
      wholeNumber(0, YEAR_MINUTES),
    )
    .option(
      "--expected-every-minutes <minutes>",
      "how often the file comes; it is overdue after one and a half times this",
      wholeNumber(1, YEAR_MINUTES),
    )
    .action(
      async (profile, { tenant, json, zeroMissingIn, countAgeMinutes, expectedEveryMinutes, ...flags }) => {
        const saved = await api("PUT /tenants/:tenant/import-profiles/:profile", {
          params: { tenant, profile },
          body: {
            ...readingOf(flags),
            zeroMissingIn,
            countAgeSeconds: countAgeMinutes && countAgeMinutes * 60,
            expectedEverySeconds: expectedEveryMinutes && expectedEveryMinutes * 60,
          },
        });
        print(json, saved, () => printList([saved], FIELDS));
      },
    );
  forTenant(profiles.command("list"))
    .description("list the profiles, and when each is overdue")
    .action(async ({ json, ...params }) => {
      const rows = await listAll("GET /tenants/:tenant/import-profiles", { params });
      printList(rows, FIELDS, "There is no profile.", json);
    });
  forTenant(profiles.command("delete <id>"))
    .description("delete a profile and its alerts")
    .action(async (profile, { tenant, json }) => {
      const params = { tenant, profile };
      const reply = await api("DELETE /tenants/:tenant/import-profiles/:profile", { params });
      print(json, reply, `Deleted profile ${profile}.`);
    });
}
