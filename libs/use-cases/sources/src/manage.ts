import { slug, type AccountKey } from "@shelfsync/catalog";
import type { Context } from "@shelfsync/context";
import { found, InputError, Refusal } from "@shelfsync/runtime";
import { isEqual, omit, pick } from "es-toolkit";

import type { SourceKey, SourceKind } from "./kind";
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

type Settings = Readonly<Record<string, unknown>> & { readonly kind: string };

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

/** Adds the source or replaces its settings. `given` has passed the kind's schema. */
export async function saveSource(
  context: Context,
  key: SourceKey,
  kind: SourceKind,
  given: Settings,
): Promise<SourceStatus> {
  const { database, keyring } = context;
  if (!slug.safeParse(key.id).success)
    throw new InputError("A source's id has up to 63 lower-case letters, digits, - and _.");
  const former = (await readSourceRows(database, key.tenantId)).find(({ id }) => id === key.id);
  if (former && former.kind !== given.kind)
    throw new Refusal(
      "conflict",
      "exists",
      `${key.id} is a source of the kind ${former.kind}. Delete it first.`,
    );
  const settings = { ...(former && keyring.open(ownerOf(key), former.sealedSecrets)), ...given };
  const onlyPauses =
    former !== undefined && isEqual(openSettings(context, former), { ...settings, paused: !given.paused });
  // A source that is broken can still be paused.
  if (given.paused !== true) await kind.check?.(context, key, settings);
  const sealedSecrets = keyring.seal(ownerOf(key), pick(settings, kind.secretFields as never[]));
  await database.transaction(async (sql) => {
    await lockSources(sql, key.tenantId);
    if ((await readSourceRows(sql, key.tenantId)).filter(({ id }) => id !== key.id).length >= MOST_SOURCES)
      throw new Refusal(
        "refused",
        "too-many-sources",
        `A seller may have ${MOST_SOURCES} sources. Delete one first.`,
      );
    await saveSourceRow(
      sql,
      {
        ...key,
        kind: given.kind,
        settings: omit(settings, kind.secretFields as never[]),
        sealedSecrets,
      },
      onlyPauses,
    );
  });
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
