// Some vendors have a test environment of their own. An account chooses it with its credentials.
import type { CredentialField } from "./account";
import type { Connection } from "./connection";

/** It is no secret, so list it in `publicCredentialFields` too. `testLabel` is the vendor's name for it. */
export function environmentField(testLabel: string): CredentialField {
  return {
    name: "environment",
    label: "Environment",
    optional: true,
    choices: [
      { value: "production", label: "Production" },
      { value: "test", label: testLabel },
    ],
  };
}

export function isTestEnvironment(credentials: Connection["credentials"]): boolean {
  return credentials.environment === "test";
}
