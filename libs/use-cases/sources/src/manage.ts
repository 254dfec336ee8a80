import { slug, type AccountKey, type Sql } from "@shelfsync/catalog";
import { requirePermissions, type Context, type Permitted } from "@shelfsync/context";
import { found, InputError, Refusal } from "@shelfsync/runtime";
import { isEqual, omit, pick } from "es-toolkit";

import type { SourceKey, SourceKind } from "./kind";
import { KINDS } from "./kinds";
import {
  cueSource,
  deleteSourceRow,
  lockSources,
  readSourceRows,
  readSourceStatuses,
  saveSourceRow,
  type SourceRow,
  type SourceStatus,
} from "./queries";

const MOST_SOURCES = 10;

/** They have passed their kind's schema. */
type Given = Readonly<Record<string, unknown>>;

interface Resolved {
  readonly kind: SourceKind;
  readonly settings: Given;
  readonly onlyPauses: boolean;
}

const ownerOf = ({ tenantId, id }: SourceKey): AccountKey => ({ tenantId, account: `source/${id}` });

/** With its secrets. */
export const openSettings = (
  { keyring }: Pick<Context, "keyring">,
  row: SourceRow,
): Record<string, unknown> => ({
  ...row.settings,
  ...keyring.open(ownerOf(row), row.sealedSecrets),
});

export async function readSource({ database }: Context, { tenantId, id }: SourceKey): Promise<SourceStatus> {
  return found((await readSourceStatuses(database, tenantId, id))[0], `source ${id}`);
}

/** What would be stored: the given settings with their defaults, over the stored secrets. */
async function resolveSettings(context: Context, key: SourceKey, given: Given): Promise<Resolved> {
  if (!slug.safeParse(key.id).success)
    throw new InputError("A source's id has up to 63 lower-case letters, digits, - and _.");
  const kind = found(KINDS[String(given.kind)], "such kind");
  const former = (await readSourceRows(context.database, key.tenantId)).find(({ id }) => id === key.id);
  if (former && former.kind !== given.kind)
    throw new Refusal(
      "conflict",
      "exists",
      `${key.id} is a source of the kind ${former.kind}. Delete it first.`,
    );
  const secrets = former && context.keyring.open(ownerOf(key), former.sealedSecrets);
  const settings = { ...secrets, ...kind.settings.parse(given) };
  const onlyPauses =
    former !== undefined && isEqual(openSettings(context, former), { ...settings, paused: !settings.paused });
  return { kind, settings, onlyPauses };
}

/** Throws for settings that cannot work. It may call the source. A source that is broken can still be paused. */
export async function checkSource(context: Context, key: SourceKey, given: Given): Promise<void> {
  const { kind, settings } = await resolveSettings(context, key, given);
  if (settings.paused !== true) await kind.check?.(context, key, settings);
}

/** Adds the source or replaces its settings, which `checkSource` has passed. */
export async function storeSource(context: Context, key: SourceKey, given: Given): Promise<void> {
  const { kind, settings, onlyPauses } = await resolveSettings(context, key, given);
  const secretFields = kind.secretFields as never[];
  const sealedSecrets = context.keyring.seal(ownerOf(key), pick(settings, secretFields));
  await context.database.transaction(async (sql) => {
    await lockSources(sql, key.tenantId);
    if ((await readSourceRows(sql, key.tenantId)).filter(({ id }) => id !== key.id).length >= MOST_SOURCES)
      throw new Refusal(
        "refused",
        "too-many-sources",
        `A seller may have ${MOST_SOURCES} sources. Delete one first.`,
      );
    const row = { ...key, kind: String(given.kind), settings: omit(settings, secretFields), sealedSecrets };
    await saveSourceRow(sql, row, onlyPauses);
  });
}

function requireKind(caller: Permitted, kind: string, what: string): void {
  requirePermissions(caller, ["settings", ...found(KINDS[kind], "such kind").changes], what);
}

/** A profile says which column is the price, so it decides what the sources that read with it write. */
export async function requireProfileUsers(
  sql: Sql,
  caller: Permitted,
  tenantId: string,
  profile: string,
): Promise<void> {
  for (const { id, kind, settings } of await readSourceRows(sql, tenantId))
    if (settings.profile === profile)
      requireKind(caller, kind, `The source ${id} reads with this profile, so saving it`);
}

export async function saveSource(
  context: Context,
  caller: Permitted,
  key: SourceKey,
  given: Given,
): Promise<SourceStatus> {
  requireKind(caller, String(given.kind), `Setting up the source ${key.id}`);
  await checkSource(context, key, given);
  await storeSource(context, key, given);
  return readSource(context, key);
}

export async function runSourceSoon(context: Context, key: SourceKey): Promise<SourceStatus> {
  if ((await readSource(context, key)).health === "paused")
    throw new Refusal("conflict", "paused", `${key.id} is paused.`);
  await cueSource(context.database, key);
  return readSource(context, key);
}

/** What it has written stays, and so does who keeps its warehouses' counts. */
export async function deleteSource({ database }: Context, key: SourceKey): Promise<{ id: string }> {
  return found(await deleteSourceRow(database, key), `source ${key.id}`);
}
