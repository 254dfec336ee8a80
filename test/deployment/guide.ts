// Runs the code blocks of the manual as they stand.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

export const checkout = join(__dirname, "../..");

export interface Step {
  readonly title: string;
  /** All its blocks in that language, as one text. */
  code(language: string): string;
}

export function readGuide(): Step[] {
  const sections = readFileSync(join(checkout, "docs/deploy.md"), "utf8").split(/^## /m);
  return sections
    .filter((section) => /^\d+\. /.test(section))
    .map((section) => ({
      title: section.slice(0, section.indexOf("\n")),
      code: (language) =>
        [...section.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))]
          .map(([, code]) => code)
          .join(""),
    }));
}

/** One terminal: what a script sets, the next one has. Each gives its output, and throws if a command fails. */
export function openShell(cwd: string, env: NodeJS.ProcessEnv): (script: string) => Promise<string> {
  return async (script) => {
    const whole = `${script}\nenv -0 > .variables`;
    const { stdout } = await promisify(execFile)("bash", ["-aeuo", "pipefail", "-c", whole], {
      cwd,
      env,
    }).catch((error) => {
      throw new Error(`${error.message}${error.stdout}`);
    });
    const variables = readFileSync(join(cwd, ".variables"), "utf8").split("\0").filter(Boolean);
    env = Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2)));
    return stdout;
  };
}
