import type { Connections, Replication, RoleFacts, ServerSettings, Slot } from "@shelfsync/catalog";
import { PUBLISHED_TABLES, REPLICATION_SLOTS } from "@shelfsync/events";
import { difference } from "es-toolkit";

import { among, failed, judged, MIGRATE, warning, type Finding, type Problem } from "./finding";

const LEAST_MAJOR = 15;
/** As the alert ShelfsyncSlotBehind has it. */
const MOST_RETAINED_BYTES = 2e9;
const MOST_LAG_BYTES = 256e6;
/** An upgrade starts a further replica of every service. */
const CROWDED_SHARE = 0.8;

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;

export function judgeServer(server: ServerSettings): Finding[] {
  const { major, isStandby, walLevel, maxPreparedTransactions, maxSlotWalKeepMb } = server;
  return [
    ...judged("postgres.version", `Postgres ${major}, a primary.`, [
      major < LEAST_MAJOR && failed(`Postgres ${major} is too old.`, `Upgrade to ${LEAST_MAJOR} or later.`),
      isStandby && failed("The server is a standby.", "Give Shelfsync the primary's address."),
    ]),
    ...judged("postgres.wal-level", "wal_level is logical.", [
      walLevel !== "logical" &&
        failed(`wal_level is ${walLevel}.`, "Set wal_level = logical, and restart Postgres."),
      maxPreparedTransactions > 0 &&
        warning(
          `max_prepared_transactions is ${maxPreparedTransactions}, so sell-outs queue like other changes.`,
          "Set it to 0, and restart Postgres.",
        ),
    ]),
    ...judged("postgres.wal-limit", `A slot keeps at most ${maxSlotWalKeepMb} MB of WAL.`, [
      maxSlotWalKeepMb < 0 &&
        warning(
          "max_slot_wal_keep_size is not set, so a stopped connector can fill the disk.",
          "Set it to what the disk can spare, such as 20GB. A slot that is lost is made anew.",
        ),
    ]),
  ];
}

export function judgeReplication({ maxSlots, maxSenders, senders, slots }: Replication): Finding[] {
  const [own, others] = [slots.filter(isOwn), slots.filter((slot) => !isOwn(slot))];
  const slotsNeeded = others.length + REPLICATION_SLOTS.length;
  const sendersNeeded = senders + REPLICATION_SLOTS.length - own.filter(({ isActive }) => isActive).length;
  const tooFew = (setting: string, most: number, needed: number): Problem | false =>
    most < needed &&
    failed(`${setting} is ${most}, and ${needed} are needed.`, "Raise it, and restart Postgres.");
  const lagBytes = Math.max(0, ...own.map((slot) => slot.lagBytes));
  return [
    ...judged(
      "postgres.senders",
      `${senders} of ${maxSenders} WAL senders and ${slots.length} of ${maxSlots} slots are in use.`,
      [
        tooFew("max_wal_senders", maxSenders, sendersNeeded),
        tooFew("max_replication_slots", maxSlots, slotsNeeded),
      ],
    ),
    ...judged("postgres.slots", `Both stream, at most ${megabytes(lagBytes)} behind.`, [
      ...REPLICATION_SLOTS.map((name) =>
        slotProblem(
          name,
          own.find((slot) => slot.name === name),
        ),
      ),
      among(
        others,
        ({ isActive, retainedBytes }) => !isActive && retainedBytes > MOST_RETAINED_BYTES,
        (names) =>
          warning(
            `Idle slots of others keep over 2 GB of WAL: ${names}.`,
            "Start their readers, or drop them.",
          ),
      ),
    ]),
  ];
}

const isOwn = ({ name }: Slot): boolean => REPLICATION_SLOTS.includes(name);

function slotProblem(name: string, slot: Slot | undefined): Problem | false {
  if (!slot) return failed(`There is no slot ${name}.`, `${MIGRATE} Its connector makes the slot.`);
  if (!slot.isInThisDatabase)
    return failed(
      `The slot ${name} is another database's.`,
      "One server holds one installation. Point SHELFSYNC_CONNECT_DATABASE_URL at this database, drop the slot, and migrate.",
    );
  if (slot.walStatus === "lost")
    return failed(`The slot ${name} has lost its WAL.`, "Start cdc-bridge, which has it made anew.");
  if (!slot.isActive)
    return failed(
      `Nothing reads the slot ${name}.`,
      "Cure what `connect.connectors` finds, and run `shelfsync migrate`.",
    );
  if (slot.walStatus === "unreserved")
    return warning(
      `The slot ${name} is about to lose its WAL.`,
      "Raise max_slot_wal_keep_size until it catches up.",
    );
  if (slot.lagBytes > MOST_LAG_BYTES)
    return warning(
      `The slot ${name} is ${megabytes(slot.lagBytes)} behind.`,
      "After an import it catches up. If it does not, read Connect's log.",
    );
  return (
    slot.retainedBytes > MOST_RETAINED_BYTES &&
    warning(
      `The slot ${name} keeps ${megabytes(slot.retainedBytes)} of WAL.`,
      "End the transaction with the oldest xact_start in pg_stat_activity.",
    )
  );
}

export function judgeMigrations(known: readonly string[], applied: readonly string[]): Finding[] {
  const [pending, unknown] = [difference(known, applied), difference(applied, known)];
  return judged("postgres.migrations", `All ${known.length} are applied.`, [
    pending.length > 0 &&
      failed(`${pending.length} of ${known.length} are not applied, from ${pending[0]} on.`, MIGRATE),
    unknown.length > 0 &&
      warning(
        `A later release applied ${unknown.join(", ")}.`,
        "Finish the upgrade, and use that release's doctor.",
      ),
  ]);
}

export function judgePublications(published: readonly { publication: string; table: string }[]): Finding[] {
  const problems = Object.entries(PUBLISHED_TABLES).map(([name, wanted]) => {
    const tables = published.filter(({ publication }) => publication === name).map(({ table }) => table);
    const missing = difference(wanted, tables).join(", ");
    if (tables.length === 0)
      return failed(
        `The publication ${name} is missing or empty.`,
        `${MIGRATE} If it was dropped since, copy it from a backup.`,
      );
    return (
      missing !== "" &&
      failed(
        `The publication ${name} lacks ${missing}.`,
        `Run: ALTER PUBLICATION ${name} ADD TABLE ${missing}`,
      )
    );
  });
  return judged("postgres.publications", "Both have their tables.", problems);
}

export function judgeGrants(roles: readonly RoleFacts[]): Finding[] {
  return judged("postgres.grants", `All ${roles.length} roles have what their services need.`, [
    ...roles.map(
      ({ name, missingGrants }) =>
        missingGrants.length > 0 &&
        failed(`${name} lacks: ${missingGrants.join("; ")}`, "Run `shelfsync migrate`, which grants them."),
    ),
    // Only a warning, since a hosted Postgres may give that right through a role of its own.
    ...roles.map(
      ({ name, lacksReplication }) =>
        lacksReplication &&
        warning(`${name} lacks REPLICATION.`, `As an administrator, run: ALTER ROLE ${name} REPLICATION`),
    ),
    among(
      roles,
      ({ exists }) => !exists,
      (names) =>
        warning(
          `Not checked, as there are no such roles: ${names}.`,
          "Give each service its own, as in docs/deploy.md.",
        ),
    ),
  ]);
}

export function judgeConnections({ inUse, allowed, superusers }: Connections): Finding[] {
  const found = `${inUse} of ${allowed} are in use.`;
  const remedy = "Raise max_connections, lower SHELFSYNC_DATABASE_POOL_SIZE, or put PgBouncer in front.";
  return [
    ...judged("postgres.connections", found, [
      inUse >= allowed ? failed(found, remedy) : inUse > allowed * CROWDED_SHARE && warning(found, remedy),
    ]),
    ...judged("postgres.superusers", "None is connected to this database.", [
      superusers.length > 0 &&
        warning(
          `Connected as a superuser: ${superusers.join(", ")}.`,
          "No part of Shelfsync needs one. Use the roles in docs/deploy.md.",
        ),
    ]),
  ];
}

export const LISTEN_REMEDY =
  "Give Postgres's own address in SHELFSYNC_DIRECT_DATABASE_URL, and in SHELFSYNC_DATABASE_URL a pooler's for the same database.";

export const judgeListening = (wasHeard: boolean): Finding[] =>
  judged("postgres.listen", "A notification arrived on the direct address.", [
    !wasHeard && failed("No notification arrived on the direct address.", LISTEN_REMEDY),
  ]);
