import {
  erpConnectorName,
  REPLICATION_SLOTS,
  type ConnectFacts,
  type ConnectorFacts,
} from "@shelfsync/events";

import { among, failed, judged, MIGRATE, warning, type Finding, type Problem } from "./finding";

export function judgeConnect({ hasDebezium, connectors }: ConnectFacts): Finding[] {
  const own = connectors.filter(({ name }) => REPLICATION_SLOTS.includes(name));
  const ofSellers = connectors.filter(({ name }) => name.startsWith(erpConnectorName("")));
  return [
    ...judged("connect.plugin", "Debezium's Postgres connector is installed.", [
      !hasDebezium &&
        failed(
          "Debezium's Postgres connector is not installed.",
          "Put it on every worker's plugin.path, and restart them.",
        ),
    ]),
    ...judged("connect.connectors", `All ${own.length + ofSellers.length} run, with their tasks.`, [
      ...REPLICATION_SLOTS.map((name) =>
        connectorProblem(
          name,
          own.find((connector) => connector.name === name),
        ),
      ),
      // A seller's database that is down is no fault of the deployment's.
      among(
        ofSellers,
        (connector) => !isRunning(connector),
        (names) => warning(`Sellers' connectors do not run: ${names}.`, "`shelfsync erp list` says why."),
      ),
    ]),
    ...judged("connect.passwords", "No connector shows a password.", [
      among(
        [...own, ...ofSellers],
        ({ showsPassword }) => showsPassword,
        (names) =>
          warning(
            `Connect's API shows the password of ${names}.`,
            "Set SHELFSYNC_CONNECT_SECRETS_DIR, migrate, and change the password.",
          ),
      ),
    ]),
  ];
}

const isRunning = ({ state, taskStates }: ConnectorFacts): boolean =>
  taskStates.length > 0 && [state, ...taskStates].every((each) => each === "RUNNING");

function connectorProblem(name: string, connector: ConnectorFacts | undefined): Problem | false {
  if (!connector) return failed(`There is no connector ${name}.`, MIGRATE);
  if (isRunning(connector)) return false;
  const { state, taskStates, cause } = connector;
  if (state === "PAUSED" || state === "STOPPED")
    return failed(`${name} is ${state.toLowerCase()}.`, `Send Connect: PUT /connectors/${name}/resume`);
  if ([state, ...taskStates].includes("FAILED"))
    return failed(
      `${name} has failed: ${cause}`,
      "Cure that. Then cdc-bridge restarts it, and so does `shelfsync migrate`.",
    );
  return failed(
    `${name} is ${state.toLowerCase()}, and its task is ${taskStates.join().toLowerCase() || "missing"}.`,
    "Try again in a minute, and then read the workers' log.",
  );
}
