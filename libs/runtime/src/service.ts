import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { setFlagsFromString } from "node:v8";

import { z } from "zod";

import { createLog, type Log } from "./log";
import { InputError, readSettings } from "./settings";
import { meter, startTelemetry } from "./telemetry";

export interface Service {
  readonly log: Log;
  /** Aborts when the process is asked to stop. */
  readonly signal: AbortSignal;
  /** Clean-ups run last first, each after the one before has finished. */
  onStop(cleanUp: () => Promise<unknown>): void;
  /** /readyz answers 200 only while every check passes. */
  readyWhen(check: () => boolean): void;
  /** Ends the process with an error, for its supervisor to start it afresh. */
  fail(error: unknown): void;
}

/** Longer than a marketplace call, so that a write in flight is settled before the process ends. */
const SHUTDOWN_DEADLINE_MS = 14_000;

/** The life of a service's process. `start` should import the service's code, so that telemetry comes first. */
export function runService(name: string, start: (service: Service) => Promise<void>): void {
  run(name, start).catch((error: unknown) => {
    console.error(error instanceof InputError ? error.message : error instanceof Error ? error.stack : error);
    process.exit(error instanceof InputError ? 2 : 1);
  });
}

async function run(name: string, start: (service: Service) => Promise<void>): Promise<void> {
  // With memory to spare V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  const log = createLog(name);
  const telemetry = await startTelemetry(name);
  const stopping = new AbortController();
  const stopRequested = once(stopping.signal, "abort");
  const cleanUps: (() => Promise<unknown>)[] = [() => telemetry.stop()];
  let started = false;
  const checks = [() => started && !stopping.signal.aborted];

  const stop = (): void => {
    stopping.abort();
    setTimeout(() => {
      log.error("did not stop in time");
      process.exit(1);
    }, SHUTDOWN_DEADLINE_MS);
  };
  const fail = (error: unknown): void => {
    log.fatal({ err: error }, "cannot go on");
    process.exitCode = 1;
    stop();
  };
  process.on("SIGTERM", stop).on("SIGINT", stop).on("uncaughtException", fail);

  const isReady = (): boolean => checks.every((check) => check());
  meter()
    .createObservableGauge("shelfsync_ready", {
      description: "1 while this replica answers /readyz with 200.",
    })
    .addCallback((result) => result.observe(Number(isReady()), { component: name }));
  await serveHealth(isReady, telemetry.serveMetrics);
  try {
    await start({
      log,
      signal: stopping.signal,
      onStop: (cleanUp) => cleanUps.push(cleanUp),
      readyWhen: (check) => checks.push(check),
      fail,
    });
    started = true;
    log.info("started");
  } catch (error) {
    // It was told to stop while it waited for a dependency.
    if (!stopping.signal.aborted) throw error;
  }

  await stopRequested;
  for (const cleanUp of cleanUps.toReversed()) {
    await cleanUp().catch((error: unknown) => log.warn({ err: error }, "a clean-up failed"));
  }
  log.info("stopped");
  process.exit();
}

async function serveHealth(isReady: () => boolean, serveMetrics: RequestListener): Promise<Server> {
  const settings = readSettings({
    /** Where `/healthz`, `/readyz` and `/metrics` listen. They have no login. */
    SHELFSYNC_HEALTH_HOST: z.string().default("0.0.0.0"),
    /** Their port. Give each service on one host its own. */
    SHELFSYNC_HEALTH_PORT: z.coerce.number().int().min(0).max(65_535).default(9464),
  });
  const server = createServer((request, response) => {
    if (request.url === "/metrics") serveMetrics(request, response);
    else if (request.url === "/healthz") response.writeHead(200).end();
    else if (request.url === "/readyz") response.writeHead(isReady() ? 200 : 503).end();
    else response.writeHead(404).end();
  });
  await once(server.listen(settings.SHELFSYNC_HEALTH_PORT, settings.SHELFSYNC_HEALTH_HOST), "listening");
  return server;
}
