/** A sort value, often a time, and a unique key that breaks ties. */
export type Position = readonly [value: number, key: number];

const compare = (a: Position, b: Position): number => a[0] - b[0] || a[1] - b[1];

const MAX_CHUNK_LENGTH = 512;

interface Entry<Item> {
  readonly position: Position;
  readonly item: Item;
}

/** Keeps items in order, so that a page costs a binary search and not a scan. */
export class SortedIndex<Item> {
  /** In order, and none is empty. With one flat array, every removal would move all later entries. */
  private readonly chunks: Entry<Item>[][] = [];
  private readonly positions = new Map<Item, Position>();

  /** An item for which `positionOf` gives nothing is left out. */
  constructor(readonly positionOf: (item: Item) => Position | undefined) {}

  /** Adds, moves or drops the item according to its present state. */
  update(item: Item): void {
    const position = this.positionOf(item);
    const old = this.positions.get(item);
    if (position && old && compare(position, old) === 0) return;
    this.remove(item);
    if (!position) return;
    const { index, chunk, offset } = this.locate(position);
    if (chunk.length === 0) this.chunks.push(chunk);
    chunk.splice(offset, 0, { position, item });
    if (chunk.length > MAX_CHUNK_LENGTH) this.chunks.splice(index + 1, 0, chunk.splice(MAX_CHUNK_LENGTH / 2));
    this.positions.set(item, position);
  }

  remove(item: Item): void {
    const position = this.positions.get(item);
    if (!position) return;
    const { index, chunk, offset } = this.locate(position);
    chunk.splice(offset - 1, 1);
    if (chunk.length === 0) this.chunks.splice(index, 1);
    this.positions.delete(item);
  }

  slice(offset: number, limit: number): Item[] {
    let skipped = 0;
    for (const chunk of this.chunks) {
      const first = chunk[offset - skipped];
      if (first)
        return this.iterate(justBefore(first.position), 1)
          .take(limit)
          .map(({ item }) => item)
          .toArray();
      skipped += chunk.length;
    }
    return [];
  }

  /** Items whose sort value lies within `from` and `to` inclusive, resuming past `after`. */
  *range(
    options: { from?: number; to?: number; after?: Position; descending?: boolean } = {},
  ): Generator<Item> {
    const { from = -Infinity, to = Infinity, after, descending = false } = options;
    const step = descending ? -1 : 1;
    let start: Position = descending ? [to, Infinity] : [from, -Infinity];
    if (after && compare(after, start) * step > 0) start = descending ? justBefore(after) : after;
    for (const { position, item } of this.iterate(start, step)) {
      if (position[0] < from || position[0] > to) return;
      yield item;
    }
  }

  /** Entries above the position going up, or the others going down. */
  private *iterate(position: Position, step: 1 | -1): Generator<Entry<Item>> {
    const { index, chunk, offset } = this.locate(position);
    yield* step === 1 ? chunk.slice(offset) : chunk.slice(0, offset).reverse();
    for (let at = index + step, next = this.chunks[at]; next; at += step, next = this.chunks[at]) {
      yield* step === 1 ? next : next.toReversed();
    }
  }

  /** The chunk where the position belongs, and how many of its entries are not above it. */
  private locate(position: Position): { index: number; chunk: Entry<Item>[]; offset: number } {
    const index = Math.max(0, countUpTo(this.chunks.length, (at) => this.chunks[at]?.[0], position) - 1);
    const chunk = this.chunks[index] ?? [];
    return { index, chunk, offset: countUpTo(chunk.length, (at) => chunk[at], position) };
  }
}

// Keys are whole numbers.
const justBefore = ([value, key]: Position): Position => [value, key - 0.5];

function countUpTo(
  length: number,
  entryAt: (index: number) => Entry<unknown> | undefined,
  position: Position,
): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compare(entryAt(middle)?.position ?? position, position) <= 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function takePage<Item>(items: Iterable<Item>, limit: number): { items: Item[]; hasNext: boolean } {
  const taken = Iterator.from(items)
    .take(limit + 1)
    .toArray();
  return { items: taken.slice(0, limit), hasNext: taken.length > limit };
}
