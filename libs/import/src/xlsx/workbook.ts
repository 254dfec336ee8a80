// What a workbook's sheets share: their list, the strings and the number formats.
import { posix } from "node:path";

import { InputError } from "@shelfsync/runtime";

import { openArchive, type Archive } from "./archive";
import { formatOf, type NumberFormat } from "./cells";

export interface Sheet {
  readonly name: string;
  readonly path: string;
  readonly isHidden: boolean;
}

export interface Workbook {
  readonly archive: Archive;
  readonly sheets: readonly Sheet[];
  readonly strings: readonly string[];
  /** By style. */
  readonly formats: readonly NumberFormat[];
  /** Its writer left the formulas for a spreadsheet to work out, and may have stored 0 for each. */
  readonly isUncalculated: boolean;
}

export const isSet = (flag: string | undefined): boolean => flag === "1" || flag === "true";

export async function openWorkbook(bytes: Buffer): Promise<Workbook> {
  const archive = await openArchive(bytes);
  if (!archive.has("xl/workbook.xml"))
    throw new InputError("The file is a zip, but no .xlsx workbook. Unpack it, or save it as .xlsx or CSV.");

  const parts: { id?: string; type: string; path: string }[] = [];
  await archive.visit("xl/_rels/workbook.xml.rels", {
    open(_, { Id: id, Type: type = "", Target: target = "" }) {
      parts.push({ id, type: posix.basename(type), path: posix.resolve("/xl", target).slice(1) });
    },
  });
  const sheets: Sheet[] = [];
  let isUncalculated = false;
  await archive.visit("xl/workbook.xml", {
    open(tag, attributes) {
      if (tag === "calcPr") isUncalculated = isSet(attributes.fullCalcOnLoad);
      if (tag !== "sheet") return;
      const { name = "", state = "visible" } = attributes;
      const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
      const part = parts.find((each) => each.id === id && each.type === "worksheet");
      if (part) sheets.push({ name, path: part.path, isHidden: state !== "visible" });
    },
  });
  const pathOf = (type: string): string | undefined =>
    parts.find((part) => part.type === type && archive.has(part.path))?.path;
  const [stringsPath, stylesPath] = [pathOf("sharedStrings"), pathOf("styles")];
  return {
    archive,
    sheets,
    strings: stringsPath ? await readStrings(archive, stringsPath) : [],
    formats: stylesPath ? await readFormats(archive, stylesPath) : [],
    isUncalculated,
  };
}

async function readStrings(archive: Archive, path: string): Promise<string[]> {
  const strings: string[] = [];
  let runs: string[] = [];
  await archive.visit(path, {
    close(tag, text) {
      if (tag === "t") runs.push(text);
      // A phonetic guide is no part of the text.
      else if (tag === "rPh") runs.pop();
      else if (tag === "si") {
        strings.push(runs.join(""));
        runs = [];
      }
    },
  });
  return strings;
}

async function readFormats(archive: Archive, path: string): Promise<NumberFormat[]> {
  const patterns = new Map<number, string>();
  const ids: number[] = [];
  let section = "";
  await archive.visit(path, {
    open(tag, { numFmtId, formatCode = "" }) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(tag)) section = tag;
      else if (tag === "numFmt" && section === "numFmts") patterns.set(Number(numFmtId), formatCode);
      else if (tag === "xf" && section === "cellXfs") ids.push(Number(numFmtId));
    },
  });
  return ids.map((id) => formatOf(id, patterns.get(id)));
}
