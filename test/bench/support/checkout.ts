// Another commit, installed and built, to measure beside this one.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const THIS_CHECKOUT = join(import.meta.dirname, "../../..");

const run = (cwd: string, file: string, ...args: string[]) =>
  promisify(execFile)(file, args, { cwd, maxBuffer: Infinity });
const build = (folder: string) => run(folder, process.execPath, "scripts/run.js", "exec", "true");

/** Exports a commit to a temporary folder, which disposal deletes. A checkout's folder is used as it is, and kept. */
export async function checkOut(
  commitOrFolder: string,
  report: (text: string) => void,
): Promise<Disposable & { folder: string }> {
  report(`Building ${commitOrFolder}`);
  if (existsSync(join(commitOrFolder, "scripts/run.js"))) {
    await build(commitOrFolder);
    return { folder: resolve(commitOrFolder), [Symbol.dispose]() {} };
  }
  const folder = mkdtempSync(join(tmpdir(), "shelfsync-commit-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  // An interrupted benchmark exits without unwinding.
  process.once("exit", remove);
  const archive = join(folder, "commit.tar");
  await run(THIS_CHECKOUT, "git", "archive", "--output", archive, "--end-of-options", commitOrFolder);
  await run(folder, "tar", "-xf", archive);
  await build(folder);
  return { folder, [Symbol.dispose]: remove };
}
