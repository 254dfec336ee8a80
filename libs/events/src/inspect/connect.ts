import { z } from "zod";

import { readablePasswords } from "../connect-secrets";
import { callConnect, causeIn, POSTGRES_CONNECTOR } from "../connectors";

export interface ConnectorFacts {
  readonly name: string;
  readonly state: string;
  readonly taskStates: readonly string[];
  /** Why it or a task failed, or empty. */
  readonly cause: string;
  readonly showsPassword: boolean;
}

export interface ConnectFacts {
  readonly hasDebezium: boolean;
  readonly connectors: readonly ConnectorFacts[];
}

const status = z.object({ state: z.string(), trace: z.string().optional() });
const pluginsReply = z.array(z.object({ class: z.string() }));
const connectorsReply = z.record(
  z.string(),
  z.object({
    status: z.object({ connector: status, tasks: z.array(status) }),
    info: z.object({ config: z.record(z.string(), z.string().catch("")) }),
  }),
);

export async function inspectConnect(connectUrl: string): Promise<ConnectFacts> {
  const read = async (path: string): Promise<unknown> => (await callConnect(connectUrl, "GET", path)).json();
  const [plugins, connectors] = await Promise.all([
    read("/connector-plugins"),
    read("/connectors?expand=status&expand=info"),
  ]);
  return {
    hasDebezium: pluginsReply.parse(plugins).some((plugin) => plugin.class === POSTGRES_CONNECTOR),
    connectors: Object.entries(connectorsReply.parse(connectors)).map(
      ([
        name,
        {
          status: { connector, tasks },
          info,
        },
      ]) => ({
        name,
        state: connector.state,
        taskStates: tasks.map(({ state }) => state),
        cause: causeIn([connector, ...tasks].find(({ state }) => state === "FAILED")?.trace),
        showsPassword: readablePasswords(info.config).length > 0,
      }),
    ),
  };
}

/** The Date header of a reply, if it has one. */
export async function readConnectDate(connectUrl: string): Promise<string | null> {
  return (await callConnect(connectUrl, "GET", "/")).headers.get("date");
}
