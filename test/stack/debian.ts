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

/** For what conda-forge lacks. Takes a program from PATH if it is there, else from the packages that match `pattern`. */
export async function debianProgram(name: string, pattern = name): Promise<DebianProgram> {
  const [onPath] = findOnPath(name, process.env);
  if (onPath) return { file: onPath, env: {} };
  if (!canFetchFromDebian) throw new Error(`This test needs ${name} on PATH, or apt-get to fetch it.`);

  const root = await unpackFromDebian(name, ["--reinstall", pattern]);
  const file = ["usr/bin", "usr/sbin"].map((folder) => join(root, folder, name)).find(existsSync);
  if (!file) throw new Error(`Debian's ${pattern} has no program ${name}.`);
  return { file, env: { LD_LIBRARY_PATH: globSync(join(root, "{usr/,}lib/*-linux-gnu*")).join(delimiter) } };
}

/** A file system with these packages and all that they depend on. Their installation scripts have not run. */
export function rootFromDebian(name: string, packages: readonly string[]): Promise<string> {
  return unpackFromDebian(name, ["-o", "Dir::State::status=/dev/null", ...packages]);
}

/** Unpacks in the cache what `apt-get install ARGS` would install. It needs no root, and changes nothing else. */
function unpackFromDebian(name: string, args: readonly string[]): Promise<string> {
  const setup = { env: process.env, output: process.stderr };
  return cached(setup, `test-debian-${name}`, async (folder) => {
    const apt = join(folder, "apt");
    for (const part of ["lists", "archives"]) mkdirSync(join(apt, part, "partial"), { recursive: true });
    const options = [`Dir::State::Lists=${apt}/lists`, `Dir::Cache=${apt}`, "Debug::NoLocking=1"];
    const aptGet = (...command: string[]) =>
      runWithProgress(setup, `Fetching ${name} from Debian`, "apt-get", [
        ...options.flatMap((option) => ["-o", option]),
        ...command,
      ]);
    await aptGet("update");
    await aptGet("install", "--download-only", "--no-install-recommends", "--yes", ...args);
    const quiet = { ...setup, output: { write: () => undefined } };
    for (const file of globSync(join(apt, "archives/*.deb")))
      await runWithProgress(quiet, `Unpacking ${file}`, "dpkg-deb", ["--extract", file, folder]);
    rmSync(apt, { recursive: true });
  });
}
