// A workbook or an XML file that is cut off cannot be read at all. A CSV file can, so it is judged by how it ends.

import { InputError } from "@shelfsync/runtime";
import { z } from "zod";

const LINE_BYTES_KEPT = 10_000;
const HEAD_BYTES = 1000;
const SHORTEST_SECRET = 12;
const [NUL, LINE_FEED, CARRIAGE_RETURN] = [0, 10, 13];
const WORKBOOKS = ["504b0304", "d0cf11e0"];

export const ending = z.object({
  lines: z.int(),
  /** Its start, in hex, as its encoding is not known here. */
  lastLine: z.string(),
  hasLineBreak: z.boolean(),
});
export type Ending = z.infer<typeof ending>;

const headOf = (bytes: Buffer): string => bytes.toString("utf8", 0, HEAD_BYTES).trimStart();

/** Refuses what a server sends with a 200 in place of the file. Its text is not quoted, as it may repeat the URL (G12). */
export function refuseIfNoFile(bytes: Buffer, url: URL): void {
  const head = headOf(bytes);
  if (head === "") throw new InputError("The file is empty. Nothing was imported.");
  const [firstLine = ""] = head.split("\n");
  // A token has digits. A part without them may be the names of the columns that the URL asks for.
  const tokens = [url.username, ...url.pathname.split("/"), ...url.searchParams.values()].filter((part) =>
    /\d/.test(part),
  );
  const repeatsUrl = [url.pathname, url.search, url.password, ...tokens].some(
    (part) => part.length >= SHORTEST_SECRET && firstLine.includes(part),
  );
  if (
    /^(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)/i.test(head) ||
    (repeatsUrl && !head.startsWith("<"))
  )
    throw new InputError(
      "The server sent a web page or a message in place of the file. Check that the URL opens without signing in.",
    );
}

/** Where the text before `end` stops, without its line breaks. NUL is the other half of one in UTF-16. */
function endOfText(bytes: Buffer, end: number): number {
  const isBreak = (at: number): boolean => bytes[at] === LINE_FEED || bytes[at] === CARRIAGE_RETURN;
  let at = end;
  while (isBreak(at - 1) || (bytes[at - 1] === NUL && isBreak(at - 2))) at--;
  return at;
}

const lineBreakOf = (bytes: Buffer): number => (bytes.includes(LINE_FEED) ? LINE_FEED : CARRIAGE_RETURN);

/** Undefined unless it is CSV. */
export function endingOf(bytes: Buffer): Ending | undefined {
  if (WORKBOOKS.includes(bytes.toString("hex", 0, 4)) || headOf(bytes).startsWith("<")) return undefined;
  const text = bytes.subarray(0, endOfText(bytes, bytes.length));
  const lineBreak = lineBreakOf(text);
  let [lines, lineStart] = [1, 0];
  // Not by indexOf, whose calls would take seconds on a file of nothing but line breaks.
  for (let at = 0; at < text.length; at++) {
    if (text[at] !== lineBreak) continue;
    lines++;
    lineStart = at + 1;
  }
  return {
    lines,
    lastLine: text.toString("hex", lineStart, lineStart + LINE_BYTES_KEPT),
    hasLineBreak: text.length < bytes.length,
  };
}

/** Of two reads a moment apart. A file that is made for each request may differ in its figures, but ends alike. */
export function endsAlike(first: Ending, second: Ending | undefined): boolean {
  return (
    first.lines === second?.lines &&
    first.hasLineBreak === second.hasLineBreak &&
    (first.hasLineBreak || first.lastLine === second.lastLine)
  );
}

export const isCutWithinLastRow = (now: Ending, before: Ending): boolean =>
  !now.hasLineBreak && now.lastLine !== before.lastLine && before.lastLine.startsWith(now.lastLine);

/** What cannot be trusted: the last row, whose 129 may be left of 1299, or only that no rows follow it. */
export function doubtAbout(now: Ending, before: Ending): "last-row" | "missing-rows" | undefined {
  if (before.hasLineBreak && !now.hasLineBreak)
    throw new InputError(
      "Unlike the one before, the file does not end with a line break, so it may be cut off. Nothing was imported. " +
        "If it is whole, save the source again.",
    );
  if (now.lastLine === before.lastLine) return undefined;
  if (now.hasLineBreak) return now.lines < before.lines ? "missing-rows" : undefined;
  return now.lines < before.lines || isCutWithinLastRow(now, before) ? "last-row" : undefined;
}

export const withoutLastRow = (bytes: Buffer): Buffer =>
  bytes.subarray(0, endOfText(bytes, bytes.lastIndexOf(lineBreakOf(bytes)) + 1));
