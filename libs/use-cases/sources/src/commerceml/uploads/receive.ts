// Parts have no number and no end mark, so a resent one is known only by its content.

import { createHash } from "node:crypto";

import type { Database } from "@shelfsync/catalog";
import { quote } from "@shelfsync/import";
import { InputError } from "@shelfsync/runtime";
import { sumBy } from "es-toolkit";

import type { SourceKey } from "../../kind";
import { addUpload, appendPart, dropUploads, lockUploads, readUploads } from "./queries";

export const MAX_PART_BYTES = 5e6;
const MAX_EXCHANGE_BYTES = 2e9;
const MAX_FILES = 250;
/** Two shorter parts could be equal by right: side by side, and apart. */
const [LEAST_UNIQUE_BYTES, LEAST_UNIQUE_APART_BYTES] = [64, 1000];
const ARRIVED = "success\nThis part had arrived already.";

export async function receivePart(
  database: Database,
  key: SourceKey,
  name: string,
  bytes: Buffer,
): Promise<string> {
  if (!/\.(?:xml|zip)$/i.test(name))
    return "success\nOnly XML and zip files are used, so this one was not stored.";
  if (bytes.length === 0) return "success\nThe part is empty, so nothing was stored.";
  const digest = createHash("sha256").update(bytes).digest("hex");
  return database.transaction(async (sql) => {
    await lockUploads(sql, key);
    const uploads = await readUploads(sql, key);
    let upload = uploads.find((each) => each.name === name && each.state === "open");
    if (upload?.digests.at(-1) === digest) {
      if (bytes.length >= LEAST_UNIQUE_BYTES) return ARRIVED;
      throw new InputError(`A part of ${quote(name)} may have been sent twice. Start the exchange again.`);
    }
    if (sumBy(uploads, ({ sizeBytes }) => sizeBytes) + bytes.length > MAX_EXCHANGE_BYTES)
      throw new InputError(
        `The exchange is larger than ${MAX_EXCHANGE_BYTES / 1e9} GB. Turn off pictures in 1C.`,
      );
    // With its first part, the file starts over.
    if (!upload || upload.digests[0] === digest) {
      if (uploads.length >= MAX_FILES)
        throw new InputError(
          `The exchange has more than ${MAX_FILES} files. Have 1C send larger ones, or zip them.`,
        );
      await dropUploads(sql, key, name);
      upload = await addUpload(sql, key, name);
    }
    if (bytes.length >= LEAST_UNIQUE_APART_BYTES && upload.digests.includes(digest)) return ARRIVED;
    await appendPart(sql, upload, bytes, digest);
    return "success";
  });
}
