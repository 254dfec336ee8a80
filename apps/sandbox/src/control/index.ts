import type { FastifyInstance } from "fastify";

import { parseJson, stringifyJson } from "../core/json";
import type { World } from "../core/world";
import { controlAccounts } from "./accounts";
import { describeError } from "./errors";
import { controlFaults } from "./faults";
import { controlLogs } from "./logs";
import { controlOffers } from "./offers";
import { controlOrders } from "./orders";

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
  for (const control of [controlAccounts, controlOffers, controlOrders, controlLogs, controlFaults])
    control(app, world);
}
