import { unknownError, type Printable } from "@shelfsync/ports";

const POINTS_PER_MM = 72 / 25.4;

/** One PDF, in which each page keeps its own size. */
export async function joinPages(files: readonly Printable[]): Promise<Buffer> {
  // It is large, and most processes never print.
  const { PDFDocument } = await import("@cantoo/pdf-lib");
  const joined = await PDFDocument.create();
  try {
    for (const file of files) {
      if (file.type === "png") {
        const [width, height] = [file.widthMm * POINTS_PER_MM, file.heightMm * POINTS_PER_MM];
        joined.addPage([width, height]).drawImage(await joined.embedPng(file.bytes), { width, height });
        continue;
      }
      const source = await PDFDocument.load(file.bytes);
      for (const page of await joined.copyPages(source, source.getPageIndices())) joined.addPage(page);
    }
  } catch {
    // The library's message may quote the file, which may hold an address.
    throw unknownError("unreadable-file", "It gave a file that cannot be printed");
  }
  if (joined.getPageCount() === 0) throw unknownError("no-pages", "It gave nothing to print");
  return Buffer.from(await joined.save());
}
