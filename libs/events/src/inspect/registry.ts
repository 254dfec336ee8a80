import { z } from "zod";

import { openRegistry, type Registry } from "../registry";
import { PUBLIC_TOPICS, subjectOf, type Topic } from "../topics";

export interface SubjectFacts {
  readonly name: string;
  /** Whether it has this release's schema. */
  readonly isRegistered: boolean;
  /** Its own level, if it has one. */
  readonly compatibility: string | undefined;
}

const configReply = z.object({ compatibilityLevel: z.string() });

export async function inspectRegistry(env: NodeJS.ProcessEnv): Promise<SubjectFacts[]> {
  const registry = openRegistry(env);
  // A wrong path would otherwise look like an empty registry.
  if ((await read(registry, "/subjects")) === undefined)
    throw new Error("The address has no /subjects, so it is not that of Confluent's API");
  return Promise.all(PUBLIC_TOPICS.map((topic) => inspectSubject(registry, topic)));
}

/** The Date header of a reply, if it has one. */
export async function readRegistryDate(env: NodeJS.ProcessEnv): Promise<string | null> {
  return (await openRegistry(env).ask("/config")).headers.get("date");
}

async function inspectSubject(registry: Registry, topic: Topic<never>): Promise<SubjectFacts> {
  const subject = subjectOf(topic);
  // This POST only looks the schema up.
  const version = await read(registry, `/subjects/${subject}`, { schema: topic.schema });
  const config = configReply.safeParse(await read(registry, `/config/${subject}`)).data;
  return { name: subject, isRegistered: version !== undefined, compatibility: config?.compatibilityLevel };
}

/** Undefined for what is not found. */
async function read(registry: Registry, path: string, body?: object): Promise<unknown> {
  const reply = await registry.ask(path, body);
  if (reply.status === 404) return undefined;
  if (!reply.ok) throw new Error(`The schema registry answered ${path} with ${reply.status}`);
  return reply.json();
}
