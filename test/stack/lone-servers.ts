import { logFile, prepareHome } from "../../deploy/local/src/home";
import { postgresNeeds } from "../../deploy/local/src/infrastructure/postgres";
import { Log } from "../../deploy/local/src/processes/log";
import { Supervisor } from "../../deploy/local/src/processes/supervisor";
import { prepareTools } from "../../deploy/local/src/tools/tools";

/** What it takes to run single servers of the local stack in `home`. They stop with `cleanup`. */
export async function prepareLoneServers(home: string, cleanup: AsyncDisposableStack) {
  prepareHome(home);
  const tools = await prepareTools({ env: process.env, output: process.stderr }, await postgresNeeds(home));
  const supervisor = new Supervisor({
    openLog: (name) => new Log(logFile(home, name)),
    onChange: () => undefined,
    onNotice: console.error,
  });
  cleanup.defer(() => supervisor.stop());
  return { tools, supervisor };
}
