// As near to a container as there is without an engine: bubblewrap gives a process a read-only root with only what is
// mounted, and user 1000. The network stays this machine's.
import { chownSync, globSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { cacheFolder } from "../../deploy/local/src/tools/cache";
import type { Command } from "../../deploy/local/src/processes/launch";
import type { Site } from "./site";

export const USER_ID = 1000;

/** Anyone but root stays who they are outside, and is user 1000 only inside. */
const outsideUser = process.getuid?.() === 0 ? { uid: USER_ID, gid: USER_ID } : undefined;

export interface Mount {
  readonly from: string;
  readonly to: string;
  readonly isWritable?: boolean;
}

export function makeVolume(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o750 });
  if (outsideUser) chownSync(folder, USER_ID, USER_ID);
  return folder;
}

export function contained({ home, programs }: Site, command: Command, mounts: readonly Mount[]): Command {
  const passwd = join(home, "passwd");
  writeFileSync(passwd, `node:x:${USER_ID}:${USER_ID}::/home/node:/bin/sh\n`);
  const system = [
    ...globSync(["/{usr,bin,lib,lib64}", "/etc/{alternatives,hosts,java*,ld.so.cache,ssl}"]),
    ...[cacheFolder(process.env), dirname(dirname(realpathSync(command.file)))],
  ];
  const all: Mount[] = [
    ...system.map((path) => ({ from: path, to: path })),
    { from: passwd, to: "/etc/passwd" },
    ...mounts,
  ];
  return {
    ...command,
    file: programs.bwrap,
    user: outsideUser,
    cwd: "/",
    args: [
      ...["--unshare-user", "--uid", `${USER_ID}`, "--gid", `${USER_ID}`, "--die-with-parent"],
      ...["--proc", "/proc", "--dev", "/dev"],
      ...all.flatMap(({ from, to, isWritable }) => [isWritable ? "--bind" : "--ro-bind", from, to]),
      ...["--remount-ro", "/", "--chdir", command.cwd ?? "/", command.file, ...command.args],
    ],
  };
}
