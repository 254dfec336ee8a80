// Streams an XML file as small trees. Saxes expands no declared entity and fetches no DTD.
import { InputError } from "@shelfsync/runtime";
import { SaxesParser } from "saxes";

import { isEncoding } from "../csv";
import { quote } from "../problems";

const MAX_DEPTH = 100;
/** Of one tree, or of the text between two tags outside any. */
const MAX_HELD_CHARACTERS = 2e6;
const SLICE_BYTES = 65_536;
const DECLARATION_BYTES = 200;

export type Bytes = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Names come without their namespace prefix. */
export interface Element {
  readonly name: string;
  readonly line: number;
  readonly attributes: Readonly<Partial<Record<string, string>>>;
  readonly children: Element[];
  text: string;
}

export const childrenOf = (element: Element | undefined, name: string): Element[] =>
  element?.children.filter((child) => child.name === name) ?? [];

export const childOf = (element: Element | undefined, name: string): Element | undefined =>
  element?.children.find((child) => child.name === name);

/** Trimmed, and undefined where it is blank. */
export function textIn(element: Element | undefined, name: string): string | undefined {
  const text = childOf(element, name)?.text.trim();
  return text === "" ? undefined : text;
}

export const isXml = (bytes: Buffer): boolean =>
  /^\s*<[?!\p{L}\uFFFD]/u.test(bytes.toString("utf8", 0, DECLARATION_BYTES));

/**
 * Gives the root without its content, and then each element whose "parent/name" is wanted.
 * Only its end shows that the file is whole.
 */
export async function* readElements(
  bytes: Bytes,
  wanted: ReadonlySet<string>,
  encoding?: string,
): AsyncGenerator<Element> {
  const parser = new SaxesParser();
  const path: string[] = [];
  const open: Element[] = [];
  const ready: Element[] = [];
  let heldCharacters = 0;
  let hasEnded = false;
  const refuse = (cause: string): never => {
    throw new InputError(`${cause} Nothing was imported.`);
  };
  const addText = (text: string): void => {
    const element = open.at(-1);
    if (element) element.text += text;
  };
  parser.on("error", ({ message }) =>
    refuse(
      hasEnded
        ? "The XML is cut off. Send all of it."
        : `The XML is damaged on line ${parser.line}: ${quote(message.replace(/^[\d:]+ /, ""))}.`,
    ),
  );
  parser.on("opentag", (tag) => {
    const name = tag.name.slice(tag.name.indexOf(":") + 1);
    const element = { name, line: parser.line, attributes: tag.attributes, children: [], text: "" };
    if (path.length === 0) ready.push(element);
    else if (open.length > 0 || wanted.has(`${path.at(-1) ?? ""}/${name}`)) {
      open.at(-1)?.children.push(element);
      open.push(element);
    }
    if (path.push(name) > MAX_DEPTH) refuse(`The XML is nested more than ${MAX_DEPTH} deep.`);
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", () => {
    path.pop();
    const element = open.pop();
    if (open.length > 0) return;
    heldCharacters = 0;
    if (element) ready.push(element);
  });

  for await (const text of decode(bytes, encoding)) {
    heldCharacters += text.length;
    parser.write(text);
    if (heldCharacters > MAX_HELD_CHARACTERS)
      refuse(`An element near line ${parser.line} has more than ${MAX_HELD_CHARACTERS} characters.`);
    yield* ready.splice(0);
  }
  hasEnded = true;
  parser.close();
}

async function* decode(bytes: Bytes, encoding: string | undefined): AsyncGenerator<string> {
  let head = Buffer.of();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  function textOf(slice?: Buffer): string {
    const label = encoding ?? /<\?xml[^>]*encoding\s*=\s*["']([^"']*)/.exec(head.toString())?.[1] ?? "utf-8";
    if (!decoder && !isEncoding(label))
      throw new InputError(`The XML's encoding ${quote(label)} is unknown.`);
    decoder ??= new TextDecoder(label, { fatal: true });
    try {
      return decoder.decode(slice, { stream: slice !== undefined });
    } catch {
      throw new InputError(
        `The XML is cut off, or is not in ${decoder.encoding} as it declares. Nothing was imported.`,
      );
    }
  }
  for await (const chunk of bytes)
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      const slice = chunk.subarray(at, at + SLICE_BYTES);
      if (head.length >= DECLARATION_BYTES) yield textOf(slice);
      else {
        head = Buffer.concat([head, slice]);
        if (head.length < DECLARATION_BYTES) continue;
        // Shops' scripts often print a blank line before the declaration.
        yield textOf(head).trimStart();
        head = head.subarray(0, DECLARATION_BYTES);
      }
    }
  if (head.length < DECLARATION_BYTES) yield textOf(head).trimStart();
  yield textOf();
}
