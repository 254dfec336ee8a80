import { existsSync, globSync, mkdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";

import { cached } from "../../deploy/local/src/tools/cache";
import { findOnPath, runWithProgress } from "../../deploy/local/src/tools/setup";

export interface DebianProgram {
  readonly file: string;
  /** Leads it to the libraries that came with it. */
  readonly env: Record<string, string>;
}

export const canFetchFromDebian = findOnPath("apt-get", process.env).length > 0;

/** For what conda-forge lacks. It unpacks the package and its missing dependencies in the cache, and installs nothing. */
export async function debianProgram(name: string): Promise<DebianProgram> {
  const [onPath] = findOnPath(name, process.env);
  if (onPath) return { file: onPath, env: {} };
  if (!canFetchFromDebian) throw new Error(`This test needs ${name} on PATH, or apt-get to fetch it.`);

  const setup = { env: process.env, output: process.stderr };
  const root = await cached(setup, `test-debian-${name}`, async (folder) => {
    const apt = join(folder, "apt");
    for (const part of ["lists", "archives"]) mkdirSync(join(apt, part, "partial"), { recursive: true });
    const options = [`Dir::State::Lists=${apt}/lists`, `Dir::Cache=${apt}`, "Debug::NoLocking=1"];
    const aptGet = (...args: string[]) =>
      runWithProgress(setup, `Fetching ${name} from Debian`, "apt-get", [
        ...options.flatMap((option) => ["-o", option]),
        ...args,
      ]);
    await aptGet("update");
    await aptGet("install", "--download-only", "--reinstall", "--no-install-recommends", "--yes", name);
    const quiet = { ...setup, output: { write: () => undefined } };
    for (const file of globSync(join(apt, "archives/*.deb")))
      await runWithProgress(quiet, `Unpacking ${file}`, "dpkg-deb", ["--extract", file, folder]);
    rmSync(apt, { recursive: true });
  });
  const file = ["usr/bin", "usr/sbin"].map((folder) => join(root, folder, name)).find(existsSync);
  if (!file) throw new Error(`Debian's package ${name} has no program of that name.`);
  return { file, env: { LD_LIBRARY_PATH: globSync(join(root, "{usr/,}lib/*-linux-gnu*")).join(delimiter) } };
}
