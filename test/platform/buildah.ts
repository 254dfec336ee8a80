import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

import { rootFromDebian } from "../stack/debian";
import { condaPath } from "../stack/tools";

/** A chroot needs no engine, and shares the machine's network. */
export const IN_CHROOT = ["--isolation=chroot"];
/** Buildah's defaults are more than many machines allow. */
const LIMITS = ["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"];

/** Buildah, with a store of its own in `folder`. It never pulls an image. */
export async function openBuildah(folder: string) {
  const file = await condaPath("buildah", ["buildah", "netavark"]);
  const prefix = dirname(dirname(file));
  const settings = join(folder, "containers.conf");
  writeFileSync(settings, `[engine]\nhelper_binaries_dir = ["${prefix}/lib/podman"]\n`);
  const env = { PATH: process.env.PATH, CONTAINERS_CONF: settings, TMPDIR: folder };
  const store = [`--root=${folder}/store`, `--runroot=${folder}/run`, "--storage-driver=vfs"];
  const policy = `--signature-policy=${prefix}/etc/containers/policy.json`;

  const command = (...args: string[]) => ({ file, env, args: [...store, ...args] });
  const run = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(file, command(...args).args, { env, maxBuffer: Infinity })).stdout.trim();
  const from = (image: string) => run("from", "--pull=never", policy, ...IN_CHROOT, ...LIMITS, image);

  return {
    command,
    run,
    from,
    build: (tag: string, context: string) =>
      run("build", "--pull=never", policy, ...IN_CHROOT, ...LIMITS, `--tag=${tag}`, context),
    /** In place of Node's official image: Debian's shell and coreutils, and conda-forge's Node. */
    async assembleBase(tag: string): Promise<void> {
      const debian = await rootFromDebian("base-image", ["base-files", "dash", "coreutils", "libstdc++6"]);
      const node = dirname(dirname(await condaPath("node", ["nodejs=24"])));
      const base = await from("scratch");
      await run("copy", base, debian, "/");
      await run("copy", base, node, "/usr/local");
      // For a package registry behind a proxy.
      if (process.env.NODE_EXTRA_CA_CERTS) {
        await run("copy", base, process.env.NODE_EXTRA_CA_CERTS, "/etc/authorities.pem");
        await run("config", "--env=NODE_EXTRA_CA_CERTS=/etc/authorities.pem", base);
      }
      await run("config", "--env=PATH=/usr/local/bin:/usr/bin:/bin", base);
      await run("commit", "--rm", policy, base, tag);
    },
  };
}
