import { crc32, deflateSync } from "node:zlib";

/** A greyscale PNG with a bar for each bit that is set. */
export function barsOf(number: number): Buffer {
  const row = number
    .toString(2)
    .split("")
    .flatMap((bit) => Array<number>(8).fill(bit === "1" ? 0 : 255));
  const height = 60;
  const uint32 = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  function chunk(type: string, ...data: Buffer[]): Buffer {
    const typed = Buffer.concat([Buffer.from(type), ...data]);
    return Buffer.concat([uint32(typed.length - 4), typed, uint32(crc32(typed))]);
  }
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", uint32(row.length), uint32(height), Buffer.from([8, 0, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.from(Array.from({ length: height }, () => [0, ...row]).flat()))),
    chunk("IEND"),
  ]);
}
