import { createHash } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const PIXELS_PER_MM = 10;
const MARGIN_PIXELS = 30;
const BAR_PIXELS = 4;

function chunkOf(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** A grey-scale PNG of bars that differ with the text. No scanner can read them. */
export function pngOf(text: string, widthMm = 58, heightMm = 40): Buffer {
  const [width, height] = [widthMm * PIXELS_PER_MM, heightMm * PIXELS_PER_MM];
  const bars = createHash("shake256", { outputLength: width }).update(text).digest();
  // Each row starts with its filter type.
  const blank = Buffer.alloc(1 + width, 255).fill(0, 0, 1);
  const barred = Buffer.from(blank);
  for (let x = MARGIN_PIXELS; x < width - MARGIN_PIXELS; x++)
    barred[1 + x] = bars.readUInt8(Math.floor(x / BAR_PIXELS)) < 128 ? 0 : 255;
  const rows = Array.from({ length: height }, (_, y) =>
    y < MARGIN_PIXELS || y >= height - MARGIN_PIXELS ? blank : barred,
  );
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  header.writeUInt8(8, 8);
  return Buffer.concat([
    SIGNATURE,
    chunkOf("IHDR", header),
    chunkOf("IDAT", deflateSync(Buffer.concat(rows))),
    chunkOf("IEND", Buffer.alloc(0)),
  ]);
}
