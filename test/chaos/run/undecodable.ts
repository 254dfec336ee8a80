import type { RecordAddress } from "../checker/evidence.ts";
import type { ReadRecord } from "../rig/kafka.ts";
import type { Round } from "./round.ts";

/** No format at all; Confluent's, with a schema that nobody registered; JSON of the wrong shape. */
const RUBBISH = [
  Buffer.from([0xff, 0x00, 0xfe]),
  Buffer.from([0, 0x7f, 0, 0, 1, 2]),
  Buffer.from('{"op":"u"}'),
];

const keyOf = ({ tenants }: Round, index: number): string => `undecodable/${tenants[0]}/${index}`;

/** Puts one on every partition, so that each seller's records have to get past it. */
export async function injectUndecodable(round: Round, name: string): Promise<void> {
  const topic = `shelfsync.${name}`;
  const partitions = round.offsets.get(topic) ?? [];
  const messages = partitions.map(({ partition }) => ({
    partition,
    key: keyOf(round, partition),
    value: RUBBISH[partition % RUBBISH.length] ?? null,
  }));
  await round.rig.broker.produce(topic, messages);
  round.injected.push(`undecodable ${name}`);
}

/** From the topics themselves, as a send that was repeated through an outage may have landed twice. */
export function findUndecodable(round: Round, records: readonly ReadRecord[]): RecordAddress[] {
  return records
    .filter(({ key, partition }) => key === keyOf(round, partition))
    .map(({ topic, partition, offset }) => ({ topic, partition, offset }));
}
