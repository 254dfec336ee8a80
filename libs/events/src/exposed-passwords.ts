// Passwords that Kafka Connect was given in the clear, and how it is made to forget them (G12).

import { sleep, type Log } from "@shelfsync/runtime";
import { ConfigResourceTypes, ConfigSource } from "kafkajs";
import { z } from "zod";

import { readablePasswords, type ConnectorConfig } from "./connect-secrets";
import { callConnect, REPLICATION_SLOTS } from "./connectors";
import { openKafka, withAdmin } from "./kafka";

export interface ExposedConnector {
  readonly name: string;
  readonly config: ConnectorConfig;
}

const COMPACTION_LAG_MS = 1000;
const TASKS_DEADLINE_MS = 60_000;

const configured = z.object({ config: z.record(z.string(), z.string().catch("")) });
const connectorsReply = z.record(z.string(), z.object({ info: configured }));
const tasksReply = z.array(configured);

/** Those of these connectors whose settings hold a password. */
export async function findExposedConnectors(
  connectUrl: string,
  names: readonly string[],
): Promise<ExposedConnector[]> {
  const all = connectorsReply.parse(
    await (await callConnect(connectUrl, "GET", "/connectors?expand=info")).json(),
  );
  return names
    .map((name) => ({ name, config: all[name]?.info.config ?? {} }))
    .filter(({ config }) => readablePasswords(config).length > 0);
}

/** Connect rewrites a connector's tasks some time after its own settings. A paused one's wait until it is resumed. */
async function awaitHiddenTasks(connectUrl: string, connectors: readonly string[]): Promise<void> {
  const deadlineMs = performance.now() + TASKS_DEADLINE_MS;
  for (const name of connectors) {
    while (performance.now() < deadlineMs) {
      const reply = await callConnect(connectUrl, "GET", `/connectors/${name}/tasks`);
      const tasks = tasksReply.parse(await reply.json());
      if (tasks.every(({ config }) => readablePasswords(config).length === 0)) break;
      await sleep(500);
    }
  }
}

/** Has Kafka drop the settings that were replaced from Connect's config topic, which by default takes a week or more. */
export async function compactConfigTopic(
  { connectUrl, topic, moved }: { connectUrl: string; topic: string; moved: readonly string[] },
  log: Log,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  await withAdmin(openKafka("migrate", log, env), async (admin) => {
    const resource = { type: ConfigResourceTypes.TOPIC, name: topic };
    const { resources } = await admin.describeConfigs({ resources: [resource], includeSynonyms: false });
    const lag = { name: "max.compaction.lag.ms", value: String(COMPACTION_LAG_MS) };
    // This call replaces all of the topic's own settings.
    const kept = resources
      .flatMap(({ configEntries }) => configEntries)
      .filter(
        ({ configSource, configName }) =>
          configSource === ConfigSource.TOPIC_CONFIG && configName !== lag.name,
      )
      .map(({ configName, configValue }) => ({ name: configName, value: configValue }));
    await admin.alterConfigs({
      validateOnly: false,
      resources: [{ ...resource, configEntries: [...kept, lag] }],
    });
  });
  await awaitHiddenTasks(connectUrl, moved);
  // Only a later record closes the segment that has the new settings. This request is one, and restarts nothing that runs.
  await sleep(2 * COMPACTION_LAG_MS);
  await callConnect(
    connectUrl,
    "POST",
    `/connectors/${REPLICATION_SLOTS[0]}/restart?includeTasks=true&onlyFailed=true`,
  );
}
