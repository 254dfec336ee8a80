import type { Command } from "@commander-js/extra-typings";
import type { Reply } from "@shelfsync/client";

import { api } from "../api";
import { follow } from "../jobs";
import { forTenant, type TenantOptions } from "../options";
import { print, printable, printLines, printList } from "../output";
import { addAddCommand, type Settings } from "./add";

const ROUTE = "/tenants/:tenant/sources/:source";
const IMPORTS_SHOWN = 10;

type Source = Reply<`GET ${typeof ROUTE}`>;

export function addSourceCommands(program: Command): void {
  const sources = program
    .command("source")
    .description("keep a seller's catalog current from 1C, MoySklad, a feed or a bank's exchange rates");
  addAddCommand(sources);
  forTenant(sources.command("list"))
    .description("list the sources, and how each is doing")
    .action(async ({ json, ...params }) => {
      printList(
        (await api("GET /tenants/:tenant/sources", { params })).items,
        ["id", "kind", "health", "lastRunAt", { outcome: ({ fault, summary }) => fault ?? summary }],
        "There are no sources.",
        json,
      );
    });
  forTenant(sources.command("show <source>"))
    .description("show a source's health, its settings without secrets, and its latest imports")
    .action(show);
  forTenant(sources.command("run <source>"))
    .description("run a source now, and wait for the outcome; exits with 1 if it fails")
    .action(run);
  forTenant(sources.command("pause <source>"))
    .description("stop reading a source; what it has written stays on sale")
    .action((source, options) => setPaused(source, options, true));
  forTenant(sources.command("resume <source>"))
    .description("read a paused source again")
    .action((source, options) => setPaused(source, options, false));
  forTenant(sources.command("delete <source>"))
    .description("delete a source and its secrets; what it has written stays")
    .action(async (source, { tenant, json }) => {
      const reply = await api(`DELETE ${ROUTE}`, { params: { tenant, source } });
      print(json, reply, `Deleted ${source}. What it has written stays.`);
    });
}

async function show(source: string, { tenant, json }: TenantOptions): Promise<void> {
  const status = await api(`GET ${ROUTE}`, { params: { tenant, source } });
  const { items: imports } = await api("GET /tenants/:tenant/imports", {
    params: { tenant },
    query: { source, limit: IMPORTS_SHOWN },
  });
  print(json, { ...status, imports }, () => {
    const { settings, ...state } = status;
    const fields = Object.entries({ ...state, ...settings }).filter(([, value]) => value !== null);
    printList(fields, [{ field: ([name]) => name, value: ([, value]) => value }]);
    if (imports.length === 0) return;
    printLines([""]);
    printList(imports, [
      "startedAt",
      "fileName",
      "status",
      { new: (row) => row.newProducts, changed: (row) => row.changedProducts },
      "message",
    ]);
  });
}

async function run(source: string, { tenant, json }: TenantOptions): Promise<void> {
  const params = { tenant, source };
  const read = (): Promise<Source> => api(`GET ${ROUTE}`, { params });
  // A run that is under way may have read its data before the person changed it.
  const before = await read();
  await api(`POST ${ROUTE}/run`, { params });
  const status = await follow(
    read,
    ({ health, running, lastRunAt }) =>
      health !== "paused" && (running || lastRunAt === before.lastRunAt) && `Running ${source}.`,
  );
  const failure = status.health === "paused" ? `${source} was paused meanwhile.` : status.fault;
  print(json, status, failure === null ? (status.summary ?? []) : []);
  if (failure === null) return;
  console.error(printable(failure));
  process.exitCode = 1;
}

async function setPaused(source: string, { tenant, json }: TenantOptions, paused: boolean): Promise<void> {
  const params = { tenant, source };
  const status = await api(`GET ${ROUTE}`, { params });
  // Saving it again would make it start afresh.
  if ((status.health === "paused") === paused) {
    print(json, status, `${source} is ${paused ? "paused already" : "not paused"}. Nothing changed.`);
    return;
  }
  const saved = await api(`PUT ${ROUTE}`, { params, body: { ...(status.settings as Settings), paused } });
  print(json, saved, paused ? `Paused ${source}. What it last brought still applies.` : `Resumed ${source}.`);
}
