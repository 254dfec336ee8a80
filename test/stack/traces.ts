// One change, followed through the traces that the demo's services export.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { waitFor } from "./wait-for";

const attributesOf = ({ attributes = [] }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** An OTLP receiver on loopback. `env` points services at it. */
export async function receiveTraces(port = 0) {
  const spans = [];
  const bodies = [];
  const server = createServer(async (request, response) => {
    // A service may be killed in the middle of an export.
    const body = await json(request).catch(() => ({ resourceSpans: [] }));
    bodies.push(body);
    for (const { resource, scopeSpans } of body.resourceSpans) {
      const service = attributesOf(resource)["service.name"];
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({ links: [], ...span, service, attributes: attributesOf(span) });
    }
    response.writeHead(200, { "content-type": "application/json" }).end("{}");
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    spans,
    everything: () => JSON.stringify(bodies),
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_BSP_SCHEDULE_DELAY: "500",
    },
    stop: () => server.close().closeAllConnections(),
  };
}

/** Starts from the log line of an outcome, as a person would, and follows its trace both ways. */
export async function expectOneTrace(stack, { spans }, { sku, marketplace, status }) {
  const { logFile } = stack.processes.find(({ name }) => name === "stock-sync");
  const spanOf = (spanId) => spans.find((span) => span.spanId === spanId);
  await waitFor(
    () => {
      const line = readFileSync(logFile, "utf8")
        .split("\n")
        .filter((text) => text.includes(`"sku":"${sku}"`))
        .map((text) => JSON.parse(text))
        .findLast((item) => item.marketplace === marketplace && item.status === status);
      expect(line).toMatchObject({ msg: "item", trace_id: expect.stringMatching(/^[0-9a-f]{32}$/) });

      const item = spans.find(
        ({ traceId, name, attributes }) =>
          traceId === line.trace_id &&
          name === "set-stock" &&
          attributes.marketplace === marketplace &&
          attributes.status === status,
      );
      expect(item).toMatchObject({ service: "stock-sync" });
      const stored = spanOf(item.parentSpanId);
      expect(stored).toMatchObject({ name: "process shelfsync.stock.desired.v1", traceId: line.trace_id });
      const change = spanOf(stored.parentSpanId);
      expect(change).toMatchObject({
        service: "cdc-bridge",
        name: "change",
        traceId: line.trace_id,
        attributes: { tenant: "demo", sku },
      });
      const targets = spans.filter(
        (span) => span.parentSpanId === change.spanId && span.name === stored.name,
      );
      expect(targets).toHaveLength(6);
      expect(spanOf(change.links[0].spanId)).toMatchObject({ name: "bridge" });

      // A buyer's change may have gone in the same request, and then the write continues that one's trace.
      const write = spanOf(item.links[0].spanId);
      expect(write).toMatchObject({ name: "write stock" });
      expect([write.parentSpanId, ...write.links.map((link) => link.spanId)]).toContain(stored.spanId);
      expect(spans.filter((span) => span.parentSpanId === write.spanId)).toContainEqual(
        expect.objectContaining({ name: expect.stringMatching(`^[A-Z]+ ${marketplace}$`) }),
      );
    },
    60_000,
    250,
  );
}

/** G12. The demo's services have used every marketplace's credentials by now. */
export async function expectNoSecrets(stack, traces) {
  const accounts = await (await fetch(`${stack.sandboxUrl}/_sandbox/accounts`)).json();
  const secrets = accounts
    .flatMap(({ credentials }) => Object.values(credentials))
    .filter((text) => text.length > 15);
  expect(secrets.length).toBeGreaterThan(5);
  const exported = traces.everything();
  for (const secret of [...secrets, new URL(stack.databaseUrl).password])
    expect(exported.includes(secret)).toBe(false);

  const calls = traces.spans.filter(({ attributes }) => "http.request.method" in attributes);
  expect(new Set(calls.flatMap(({ attributes }) => Object.keys(attributes)))).toEqual(
    new Set(["http.request.method", "http.response.status_code", "server.address", "purpose"]),
  );
  for (const { attributes } of calls) expect(attributes["server.address"]).toMatch(/^[\w.-]+$/);
}
