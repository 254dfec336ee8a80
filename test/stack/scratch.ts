import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Log } from "../../deploy/local/src/processes/log";
import { Supervisor } from "../../deploy/local/src/processes/supervisor";

/** A temporary folder, and a supervisor whose processes log to NAME.log in it. Both end with `cleanup`. */
export function openScratch(cleanup: AsyncDisposableStack, name: string) {
  const folder = mkdtempSync(join(tmpdir(), `shelfsync-${name}-`));
  cleanup.defer(() => rmSync(folder, { recursive: true, force: true }));
  const supervisor = new Supervisor({
    openLog: (program) => new Log(join(folder, `${program}.log`)),
    onChange: () => undefined,
    onNotice: console.error,
  });
  cleanup.defer(() => supervisor.stop());
  return { folder, supervisor };
}
