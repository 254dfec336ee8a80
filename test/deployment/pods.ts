// Does a kubelet's part: runs the pods that the chart has rendered, with the image's entry point and layout.
import { execFile } from "node:child_process";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { parseAllDocuments } from "yaml";

import type { Command } from "../../deploy/local/src/processes/launch";
import { answersOk } from "../../deploy/local/src/processes/probes";
import { contained, makeVolume, USER_ID } from "./container";
import { checkout } from "./guide";
import type { Site } from "./site";

const dockerfile = readFileSync(join(checkout, "Dockerfile"), "utf8");
const lastInstruction = (name: string): string =>
  [...dockerfile.matchAll(new RegExp(`^${name} (.+)`, "gm"))].at(-1)[1];
const WORKDIR = lastInstruction("WORKDIR");
const [, ...ENTRY_ARGUMENTS] = JSON.parse(lastInstruction("ENTRYPOINT"));

/** What the Dockerfile copies into the image. */
export async function assembleImage({ home }: Site): Promise<void> {
  const run = promisify(execFile);
  await run(process.execPath, ["scripts/assemble.js"], { cwd: checkout });
  await run("mv", [join(checkout, "dist"), join(home, "image")]);
}

const readObjects = ({ cluster }: Site) =>
  globSync(join(cluster, "*.yaml"))
    .flatMap((file) => parseAllDocuments(readFileSync(file, "utf8")).map((document) => document.toJS()))
    .filter(Boolean);

function readSecret(site: Site, name: string): Record<string, string> {
  const { data } = readObjects(site).find(
    ({ kind, metadata }) => kind === "Secret" && metadata.name === name,
  );
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, Buffer.from(value, "base64").toString()]),
  );
}

function environmentOf(site: Site, { envFrom, env }): Record<string, string> {
  const valueOf = ({ value, valueFrom }) =>
    value ?? readSecret(site, valueFrom.secretKeyRef.name)[valueFrom.secretKeyRef.key];
  return Object.assign(
    Object.fromEntries([lastInstruction("ENV").split("=")]),
    ...envFrom.map(({ secretRef }) => readSecret(site, secretRef.name)),
    ...env.map((variable) => valueOf(variable) !== undefined && { [variable.name]: valueOf(variable) }),
  );
}

function folderOf(site: Site, pod: string, volume): string {
  if (volume.persistentVolumeClaim) return makeVolume(join(site.home, "claim"));
  const folder = makeVolume(join(site.home, `${pod}-${volume.name}`));
  if (volume.secret)
    for (const [file, text] of Object.entries(readSecret(site, volume.secret.secretName)))
      writeFileSync(join(folder, file), text);
  return folder;
}

function commandOf(site: Site, object, settings: Record<string, string> = {}): Command {
  const { securityContext, volumes, containers } = object.spec.template?.spec ?? object.spec;
  const [container] = containers;
  expect([securityContext.runAsUser, container.securityContext.readOnlyRootFilesystem]).toEqual([
    USER_ID,
    true,
  ]);
  const mounts = container.volumeMounts.map(({ name, mountPath, readOnly }) => ({
    from: folderOf(
      site,
      container.name,
      volumes.find((volume) => volume.name === name),
    ),
    to: mountPath,
    isWritable: !readOnly,
  }));
  const command = {
    ...{
      name: container.name,
      file: process.execPath,
      args: [...ENTRY_ARGUMENTS, ...container.args],
      cwd: WORKDIR,
    },
    env: { ...environmentOf(site, container), ...settings },
  };
  return contained(site, command, [{ from: join(site.home, "image"), to: WORKDIR }, ...mounts]);
}

/** Runs the chart's hook of that kind, and gives how it ended and what it printed. */
export async function runHook(site: Site, hook: string, settings?: Record<string, string>) {
  const object = readObjects(site).find(({ metadata }) =>
    metadata.annotations?.["helm.sh/hook"]?.split(",").includes(hook),
  );
  const lines: string[] = [];
  const command = { ...commandOf(site, object, settings), onStdoutLine: (line: string) => lines.push(line) };
  const failure: string | undefined = await site.supervisor.run(command).catch((error) => error.message);
  return { failure, output: lines.join("\n") };
}

export const serviceNames = (site: Site): string[] => deployments(site).map(nameOf);

const deployments = (site: Site) => readObjects(site).filter(({ kind }) => kind === "Deployment");
const nameOf = (deployment): string => deployment.spec.template.spec.containers[0].name;

/** One replica of each. They share this machine's network, so each gets ports of its own. */
export async function startServices(site: Site, names: readonly string[]): Promise<void> {
  const daemons = [];
  for (const deployment of deployments(site).filter((each) => names.includes(nameOf(each)))) {
    const healthPort = await site.ports.take(`${nameOf(deployment)}-health`);
    const settings = {
      ...{ SHELFSYNC_HEALTH_HOST: "127.0.0.1", SHELFSYNC_HEALTH_PORT: String(healthPort) },
      ...{
        SHELFSYNC_HTTP_HOST: "127.0.0.1",
        SHELFSYNC_HTTP_PORT: String(await site.ports.take(nameOf(deployment))),
      },
    };
    const { path } = deployment.spec.template.spec.containers[0].readinessProbe.httpGet;
    daemons.push({
      ...commandOf(site, deployment, settings),
      isReady: () => answersOk(`http://127.0.0.1:${healthPort}${path}`),
    });
  }
  await site.supervisor.start(daemons);
}
