import type { Command } from "@commander-js/extra-typings";

import { api } from "./api";
import { withJson } from "./options";
import { printJson, printList } from "./output";

export function addEncryptionCommands(program: Command): void {
  withJson(
    program.command("encryption").description("look after the key that seals secrets").command("rotate"),
  )
    .description(
      "seal every secret again with the first of SHELFSYNC_ENCRYPTION_KEYS; the exit code is 1 while any is left",
    )
    .action(async ({ json }: { json?: boolean }) => {
      const reply = await api("POST /encryption/rotate", {});
      if (reply.left > 0) process.exitCode = 1;
      if (json) printJson(reply);
      else {
        printList(reply.tables, ["table", "resealed", "left", "unreadable"], "");
        console.log(
          reply.left > 0
            ? "Keep the other keys: some values still need them."
            : "The other keys can be dropped.",
        );
      }
    });
}
