// The control API under /_sandbox, with its routes for faults and logs.
import { sumBy } from "es-toolkit";
import type { FastifyInstance } from "fastify";
import { z } from "zod";

import { describeError } from "../core/control-error";
import { faultRequest } from "../core/faults";
import { parseJson, stringifyJson } from "../core/json";
import type { Logs } from "../core/logs";
import type { World } from "../core/world";
import { controlRates } from "../published/banks";
import { controlAccounts } from "./accounts";
import { controlOffers } from "./offers";
import { controlOrders } from "./orders";

const selector = z
  .strictObject({ account: z.string().optional(), id: z.coerce.number().optional() })
  .default({});

function controlFaults(app: FastifyInstance, world: World): void {
  app.post("/faults", (request) => {
    const fault = faultRequest.parse(request.body);
    return world.faults.add({ ...fault, account: world.seller(fault.account).account.row.name });
  });

  app.get("/faults", (request) => world.faults.list(selector.parse(request.query)));

  app.post("/faults/release", (request) => ({
    released: world.faults.release(selector.parse(request.body)),
  }));

  app.delete("/faults", (request) => ({ released: world.faults.clear(selector.parse(request.query)) }));
}

const accountQuery = z.strictObject({ account: z.string().optional() });
const logQuery = accountQuery.extend({ since: z.coerce.number().default(0) });
const callQuery = logQuery.extend({ path: z.string().default("") });
const changeQuery = logQuery.extend({ sku: z.string().optional() });

const bySeq = (a: { seq: number }, b: { seq: number }): number => a.seq - b.seq;

function controlLogs(app: FastifyInstance, world: World): void {
  const logsOf = (name: string | undefined): Logs[] => [
    ...world.sellers(name).map(({ account }) => account.logs),
    ...(name === undefined ? [world.strayLogs] : []),
  ];

  app.get("/calls", (request) => {
    const { account, since, path } = callQuery.parse(request.query);
    const calls = logsOf(account).flatMap((logs) => logs.calls.since(since));
    return calls.filter((call) => call.path.includes(path)).sort(bySeq);
  });

  app.get("/changes", (request) => {
    const { account, since, sku } = changeQuery.parse(request.query);
    const changes = logsOf(account).flatMap((logs) => logs.changes.since(since));
    return changes.filter((change) => (sku ?? change.sku) === change.sku).sort(bySeq);
  });

  app.get("/order-acts", (request) => {
    const { account, since } = logQuery.parse(request.query);
    return logsOf(account)
      .flatMap((logs) => logs.orderActs.since(since))
      .sort(bySeq);
  });

  app.get("/counters", (request) => {
    const all = logsOf(accountQuery.parse(request.query).account);
    const names = ["total", "tooManyRequests", "itemThrottles"] as const;
    return Object.fromEntries(names.map((name) => [name, sumBy(all, (logs) => logs.counters[name])]));
  });
}

export function serveControl(app: FastifyInstance, world: World): void {
  // JSON under any content type, so that a bare `curl -d` works.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, (_request: unknown, text: string) =>
    Promise.resolve().then((): unknown => (text === "" ? undefined : parseJson(text))),
  );
  app.setReplySerializer(stringifyJson);
  app.setErrorHandler((thrown, _request, response) => {
    const { status, error } = describeError(thrown);
    return response.code(status).send({ error });
  });
  app.addHook("onSend", (_request, _response, _payload, done) => {
    world.store.flush();
    done();
  });

  app.get("/health", () => ({ status: "ok" }));
  for (const control of [
    controlAccounts,
    controlOffers,
    controlOrders,
    controlLogs,
    controlFaults,
    controlRates,
  ])
    control(app, world);
}
