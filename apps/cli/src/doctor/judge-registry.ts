import type { SubjectFacts } from "@shelfsync/events";

import { among, failed, judged, MIGRATE, type Finding } from "./finding";

export function judgeRegistry(facts: readonly SubjectFacts[]): Finding[] {
  const registered = facts.filter(({ isRegistered }) => isRegistered);
  return [
    ...judged("registry.subjects", `All ${facts.length} have this release's schema.`, [
      among(
        facts,
        ({ isRegistered }) => !isRegistered,
        (names) => failed(`This release's schema is not in ${names}.`, MIGRATE),
      ),
    ]),
    ...(registered.length === 0
      ? []
      : judged("registry.compatibility", "Each subject's is FULL.", [
          // `migrate` refuses any other level, even a stricter one.
          among(
            registered,
            ({ compatibility }) => compatibility !== "FULL",
            (names) =>
              failed(
                `It is not FULL for ${names}.`,
                'For each, send the registry: PUT /config/SUBJECT {"compatibility": "FULL"}',
              ),
          ),
        ])),
  ];
}
