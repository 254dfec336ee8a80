// Kafka Connect keeps a connector's settings readable in its REST API and its config topic. So a password goes in a
// file that the workers can read, and the settings only name it, for Kafka's DirectoryConfigProvider (G12).

import { randomUUID } from "node:crypto";
import { readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { readSettings } from "@shelfsync/runtime";
import { z } from "zod";

export type ConnectorConfig = Readonly<Record<string, string>>;

/** One folder, as this process sees it and as Connect's workers do. */
export interface SecretsFolder {
  readonly path: string;
  readonly pathOnWorkers: string;
}

/** The workers' user is let in by its group. */
const FILE_MODE = 0o640;

export function readSecretsFolder(env: NodeJS.ProcessEnv = process.env): SecretsFolder | undefined {
  const { SHELFSYNC_CONNECT_SECRETS_DIR: path } = readSettings(
    {
      /** A folder in which Connect is given passwords. */
      SHELFSYNC_CONNECT_SECRETS_DIR: z.string().optional(),
    },
    env,
  );
  if (path === undefined) return undefined;
  const { SHELFSYNC_CONNECT_WORKER_SECRETS_DIR: pathOnWorkers } = readSettings(
    {
      /** That folder as Connect's workers see it, if its path differs there. */
      SHELFSYNC_CONNECT_WORKER_SECRETS_DIR: z
        .string()
        .regex(/^[^:}]+$/, "cannot hold : or }")
        .prefault(path),
    },
    env,
  );
  return { path, pathOnWorkers };
}

/** Such as ${env:ERP_PASSWORD}, which one of the workers' config providers fills in. */
const isReference = (value: string): boolean => /^\$\{[\w.-]+:[^}]+\}$/.test(value);

/** The names of the settings that hold a password itself. */
export function readablePasswords(config: ConnectorConfig): string[] {
  return Object.entries(config)
    .filter(([name, value]) => /^[\w.]+password$/i.test(name) && value !== "" && !isReference(value))
    .map(([name]) => name);
}

/** Stores the config's passwords, and gives it with references in their place. */
export async function hidePasswords(
  folder: SecretsFolder,
  connector: string,
  config: ConnectorConfig,
): Promise<ConnectorConfig> {
  const hidden = { ...config };
  for (const name of readablePasswords(config)) {
    const file = `${connector}.${name}`;
    // Renamed into place, so that a worker never reads half of one.
    const draft = join(folder.path, `${file}.${randomUUID()}`);
    await writeFile(draft, config[name] ?? "", { mode: FILE_MODE, flush: true });
    await rename(draft, join(folder.path, file));
    hidden[name] = `\${dir:${folder.pathOnWorkers}:${file}}`;
  }
  return hidden;
}

export async function readDatabasePassword(
  folder: SecretsFolder,
  connector: string,
): Promise<string | undefined> {
  return readFile(join(folder.path, `${connector}.database.password`), "utf8").catch(() => undefined);
}

export async function forgetPasswords(folder: SecretsFolder, connector: string): Promise<void> {
  for (const file of await readdir(folder.path))
    if (file.startsWith(`${connector}.`)) await rm(join(folder.path, file), { force: true });
}
