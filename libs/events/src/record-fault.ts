// Whether a failure is a record's own, so that trying again cannot help (G10).

export class UndecodableError extends Error {
  override readonly name = "UndecodableError";
}

/** Runs a pure parse, whose every failure is the record's fault. */
export function orUndecodable<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw new UndecodableError(error instanceof Error ? error.message : String(error));
  }
}

/** A record that does not fit its schema, or Kafka's limit on size. */
export class UnpublishableError extends Error {
  override readonly name = "UnpublishableError";
}

/** Postgres's classes for a bad value, a broken constraint, and a value too large or too deep. */
const REFUSED_VALUE = /^(22|23|54)...$/;
const THROWN_BY_PURE_CODE = new Set([
  "UnpublishableError",
  "TypeError",
  "RangeError",
  "SyntaxError",
  "URIError",
]);

/** Anything else, such as a lost connection or a timeout, may pass, and the record waits for that. */
export function isRecordFault(error: unknown): error is Error {
  const { name = "", code = "" } = error as Partial<NodeJS.ErrnoException>;
  return THROWN_BY_PURE_CODE.has(name) || REFUSED_VALUE.test(code);
}

/** Kafka is down or refuses us, whatever is sent. */
export const isKafkaFault = (error: unknown): boolean => (error as Error).name.startsWith("KafkaJS");

/** Does the work for all that it can, in order, by halving a batch that fails until those at fault stand alone. */
export async function isolateFaults<Item>(
  items: readonly Item[],
  work: (items: readonly Item[]) => Promise<void>,
  isFault: (error: unknown) => boolean,
  onFault: (item: Item, error: Error) => Promise<void>,
): Promise<void> {
  try {
    await work(items);
  } catch (error) {
    const [first] = items;
    if (first === undefined || !isFault(error)) throw error;
    if (items.length === 1) return onFault(first, error as Error);
    const half = items.length >> 1;
    for (const part of [items.slice(0, half), items.slice(half)])
      await isolateFaults(part, work, isFault, onFault);
  }
}
