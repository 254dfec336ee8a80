// Loaded into each process of the test stack. It adds one line to each of the two lists, and changes nothing else.

import { registerHooks } from "node:module";
import { join } from "node:path";

const LINES = {
  "/libs/registry/dist/list.js": "marketplace.ts",
  "/apps/sandbox/dist/list.js": "simulator.js",
};

registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    const [, file] = Object.entries(LINES).find(([list]) => url.endsWith(list)) ?? [];
    if (!file) return loaded;
    const line = `exports.bazaar = require(${JSON.stringify(join(import.meta.dirname, file))}).bazaar;`;
    return { ...loaded, source: `${loaded.source}\n${line}` };
  },
});
