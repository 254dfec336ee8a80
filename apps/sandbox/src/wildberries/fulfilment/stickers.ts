import { z } from "zod";

import type { Part } from "../../core/order-book";
import { pngOf } from "./png";

export const stickerType = z.enum(["svg", "zplv", "zplh", "png"]);

/** In base64. The text is ours, and needs no escaping. */
export function stickerFile(
  text: string,
  type: z.infer<typeof stickerType>,
  widthMm = 58,
  heightMm = 40,
): string {
  if (type === "png") return pngOf(text, widthMm, heightMm).toString("base64");
  const svg = `<svg xmlns="http://www.w3.org/2000/svg"><text y="20">${text}</text></svg>`;
  return Buffer.from(type === "svg" ? svg : `^XA^FO20,20^BQN,2,5^FDQA,${text}^FS^XZ`).toString("base64");
}

export const stickerOf = ({
  id,
  key,
}: Part): { orderId: bigint; partA: string; partB: string; barcode: string } => ({
  orderId: BigInt(id),
  partA: id.slice(0, -4),
  partB: id.slice(-4),
  barcode: `*C${key.toString(36)}`,
});
