// Parsing, checking and hashing a body all recurse, on the one thread that serves every seller (G8).

import { Refusal } from "@shelfsync/runtime";
import type { FastifyInstance } from "fastify";

const MAX_JSON_DEPTH = 32;

/** Stops at the first bracket too many. Whether the text is JSON at all is left to the parser. */
export function nestsDeeperThan(depth: number, json: string): boolean {
  let open = 0;
  let inString = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === "\\" ? 1 : 0;
    else if (character === "]" || character === "}") open--;
    else if ((character === "[" || character === "{") && ++open > depth) return true;
  }
  return false;
}

export function limitJsonNesting(server: FastifyInstance): void {
  const parse = server.getDefaultJsonParser("error", "error");
  server.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, body, done) => {
    if (!nestsDeeperThan(MAX_JSON_DEPTH, body)) return parse(request, body, done);
    done(
      new Refusal("invalid", "nested-too-deeply", `The body nests more than ${MAX_JSON_DEPTH} levels deep.`),
    );
  });
}
