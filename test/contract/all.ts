// Every contract test as one file, for a run of everything. Jest loads modules afresh for each file, and for
// most of these files loading the sandbox, the clients and the vendors' specs takes longer than their tests.
import { globSync } from "node:fs";

const filesLike = (pattern) => globSync(pattern, { cwd: __dirname }).sort();

// First, so that their hooks apply to every file and not only to the first that imports them.
for (const name of filesLike("support/*.ts")) jest.requireActual(`./${name}`);

for (const name of filesLike("**/*.test.ts")) describe(name, () => void jest.requireActual(`./${name}`));
