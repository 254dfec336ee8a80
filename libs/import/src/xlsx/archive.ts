// A workbook is a zip of XML parts. They are streamed, and none may unpack past its declared size.
import { InputError } from "@shelfsync/runtime";
import { SaxesParser } from "saxes";
import { fromBufferPromise, type Entry } from "yauzl";

const MAX_UNPACKED_MB = 500;
/** Sheets pack about tenfold, and a zip bomb a thousandfold. */
const MAX_PACKING = 200;
const ANY_PACKING_BELOW_MB = 20;
const MAX_PARTS = 10_000;

export type Attributes = Readonly<Partial<Record<string, string>>>;

/** Names come without their namespace prefix. */
interface Visitor {
  open?(name: string, attributes: Attributes): void;
  /** `text` is what came after the last opening tag. */
  close?(name: string, text: string): void;
  isDone?(): boolean;
}

export interface Archive {
  has(path: string): boolean;
  visit(path: string, visitor: Visitor): Promise<void>;
}

export async function openArchive(bytes: Buffer): Promise<Archive> {
  const entries = new Map<string, Entry>();
  const zip = await orDamaged(async () => {
    const opened = await fromBufferPromise(bytes);
    if (opened.entryCount > MAX_PARTS)
      throw new InputError(`The file is a zip of more than ${MAX_PARTS} parts.`);
    for await (const entry of opened.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
    return opened;
  });
  const unpackedBytes = entries.values().reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (unpackedBytes > MAX_UNPACKED_MB * 1e6)
    throw new InputError(
      `The workbook unpacks to more than ${MAX_UNPACKED_MB} MB. Split it, or save the sheet as CSV.`,
    );
  if (unpackedBytes > Math.max(ANY_PACKING_BELOW_MB * 1e6, MAX_PACKING * bytes.length))
    throw new InputError(
      `The workbook unpacks to more than ${MAX_PACKING} times its size, as no real one does. Save the sheet as CSV.`,
    );
  return {
    has: (path) => entries.has(path.toLowerCase()),
    visit: (path, visitor) =>
      orDamaged(async () => {
        const entry = entries.get(path.toLowerCase());
        if (!entry) throw new Error("a part is missing");
        const parser = parserFor(visitor);
        for await (const text of (await zip.openReadStreamPromise(entry)).setEncoding("utf8")) {
          parser.write(text as string);
          if (visitor.isDone?.()) return;
        }
        parser.close();
      }),
  };
}

function parserFor(visitor: Visitor): SaxesParser {
  const parser = new SaxesParser();
  const local = (name: string): string => name.slice(name.indexOf(":") + 1);
  let text = "";
  parser.on("opentag", ({ name, attributes }) => {
    text = "";
    visitor.open?.(local(name), attributes);
  });
  parser.on("text", (part) => (text += part));
  parser.on("cdata", (part) => (text += part));
  parser.on("closetag", ({ name }) => visitor.close?.(local(name), text));
  return parser;
}

async function orDamaged<T>(read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError("The workbook is damaged or cut off. Save it again, and send all of it.", {
      cause: error,
    });
  }
}
