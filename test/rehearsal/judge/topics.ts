// Every record in the public topics can be read with each release's schemas, and every order has been announced.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import avsc from "avsc";
import { memoize } from "es-toolkit";

import type { Outcome } from "../../chaos/checker/evidence.ts";
import type { Findings } from "../../chaos/checker/findings.ts";
import { orderOf } from "../../chaos/checker/wishes.ts";
import { bodyOf, request } from "../../chaos/rig/http.ts";
import type { Rig } from "../../chaos/rig/rig.ts";

const PUBLIC_TOPIC = /^shelfsync\.(?!erp\.)(.+\.v\d+)$/;
/** A zero, and the schema's id. */
const HEADER_BYTES = 5;

const typeOf = (schema: string): avsc.Type => avsc.Type.forSchema(JSON.parse(schema) as avsc.Schema);

export async function topicsAreReadable(
  rig: Rig,
  releases: readonly string[],
  { end }: Outcome,
  findings: Findings,
): Promise<void> {
  const records = await rig.broker.readFrom(new Map());
  const announced = new Set<string>();
  for (const [topic, its] of Map.groupBy(records, (record) => record.topic)) {
    const name = PUBLIC_TOPIC.exec(topic)?.[1];
    if (name === undefined) continue;
    for (const release of releases) {
      const decode = decoder(rig, join(release, "libs/events/schemas", `${name}.avsc`));
      for (const { value, partition, offset } of its) {
        if (value === null) continue;
        const read = await decode(value).catch((error: unknown) => new Error(String(error)));
        findings.expect(
          !(read instanceof Error),
          () => `${release} cannot read ${topic}/${partition}@${offset}: ${(read as Error).message}`,
        );
        if (name === "orders.v1") announced.add(orderOf(read as { account: string; orderId: string }));
      }
    }
  }
  for (const order of new Set(end.sales.map(orderOf)))
    findings.expect(announced.has(order), () => `Order ${order} is not in the topic of orders`);
}

function decoder({ stack }: Rig, schemaFile: string): (value: Buffer) => Promise<unknown> {
  const reader = typeOf(readFileSync(schemaFile, "utf8"));
  const resolverFor = memoize(async (id: number) => {
    const url = `${stack.status.registryUrl}/schemas/ids/${id}`;
    return reader.createResolver(typeOf(bodyOf<{ schema: string }>(url, await request("GET", url)).schema));
  });
  return async (value) =>
    reader.fromBuffer(value.subarray(HEADER_BYTES), await resolverFor(value.readInt32BE(1))) as unknown;
}
