// Files that a test or the demo puts up for a feed to fetch, served as a plain web server would.
import { hash } from "node:crypto";

import type { FastifyInstance } from "fastify";

import { SECOND_MS } from "../core/time";
import type { World } from "../core/world";

interface StoredFile {
  readonly base64: string;
  readonly etag: string;
  readonly modifiedAtMs: number;
}

interface Named {
  Params: { name: string };
}

export function serveFiles(app: FastifyInstance, { store, now }: World): void {
  const files = store.table<StoredFile>("files");
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, bytes, done) => done(null, bytes));

  app.put<Named & { Body: Buffer | undefined }>("/_sandbox/files/:name", ({ params, body = Buffer.of() }) => {
    const etag = `"${hash("sha256", body)}"`;
    const modifiedAtMs = now() - (now() % SECOND_MS);
    files.put(params.name, { base64: body.toString("base64"), etag, modifiedAtMs });
    store.flush();
    return { name: params.name, bytes: body.length, etag };
  });

  app.get<Named>("/_sandbox/files/:name", ({ params, headers }, response) => {
    const file = files.rows.get(params.name);
    if (!file) return response.code(404).send({ error: `there is no file ${params.name}` });
    void response.headers({ etag: file.etag, "last-modified": new Date(file.modifiedAtMs).toUTCString() });
    const isKnown = headers["if-none-match"]
      ? headers["if-none-match"] === file.etag
      : Date.parse(headers["if-modified-since"] ?? "") >= file.modifiedAtMs;
    return isKnown ? response.code(304).send() : response.send(Buffer.from(file.base64, "base64"));
  });
}
