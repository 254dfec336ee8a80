import { readFileSync } from "node:fs";

import { commaList, InputError, readSettings } from "@shelfsync/runtime";
import type { KafkaConfig, SASLOptions } from "kafkajs";
import { z } from "zod";

const pemFile = z.string().transform((path, context) => {
  try {
    const text = readFileSync(path, "utf8");
    if (text.includes("-----BEGIN ")) return text;
    context.addIssue("the file is not in PEM format");
  } catch (error) {
    context.addIssue(`cannot read the file (${(error as NodeJS.ErrnoException).code ?? "unknown"})`);
  }
  return z.NEVER;
});

const shape = {
  /** `host:port`, separated by commas. */
  SHELFSYNC_KAFKA_BROKERS: commaList.pipe(
    z.array(z.string().regex(/^[\w.-]+:\d{1,5}$/, "write each broker as host:port")),
  ),
  /** `true` encrypts, and checks the brokers' certificates and names. */
  SHELFSYNC_KAFKA_TLS: z.enum(["true", "false"]).default("false"),
  /** The authorities to trust instead of Node's, as PEM. */
  SHELFSYNC_KAFKA_TLS_CA_FILE: pemFile.optional(),
  /** A client certificate, as PEM. */
  SHELFSYNC_KAFKA_TLS_CERT_FILE: pemFile.optional(),
  /** That certificate's unencrypted key, as PEM. */
  SHELFSYNC_KAFKA_TLS_KEY_FILE: pemFile.optional(),
  /** How to log in. Without TLS, `PLAIN` sends the password in the clear. */
  SHELFSYNC_KAFKA_SASL_MECHANISM: z.enum(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]).optional(),
  /** Required with a mechanism. */
  SHELFSYNC_KAFKA_SASL_USERNAME: z.string().optional(),
  /** Required with a mechanism. */
  SHELFSYNC_KAFKA_SASL_PASSWORD: z.string().optional(),
};
type Settings = z.output<z.ZodObject<typeof shape>>;

/** Half a configuration is refused, as it would connect with less protection than was meant. */
export function readKafkaConnection(env: NodeJS.ProcessEnv): Pick<KafkaConfig, "brokers" | "ssl" | "sasl"> {
  const settings = readSettings(shape, env);
  return { brokers: settings.SHELFSYNC_KAFKA_BROKERS, ssl: tlsOf(settings), sasl: saslOf(settings) };
}

function tlsOf(settings: Settings): KafkaConfig["ssl"] {
  const {
    SHELFSYNC_KAFKA_TLS_CA_FILE: ca,
    SHELFSYNC_KAFKA_TLS_CERT_FILE: cert,
    SHELFSYNC_KAFKA_TLS_KEY_FILE: key,
  } = settings;
  assertAllOrNone(settings, ["SHELFSYNC_KAFKA_TLS_CERT_FILE", "SHELFSYNC_KAFKA_TLS_KEY_FILE"]);
  if (settings.SHELFSYNC_KAFKA_TLS === "true") return { ca, cert, key };
  if (ca ?? cert) throw new InputError("SHELFSYNC_KAFKA_TLS must be true when a certificate file is set");
  return false;
}

function saslOf(settings: Settings): SASLOptions | undefined {
  assertAllOrNone(settings, [
    "SHELFSYNC_KAFKA_SASL_MECHANISM",
    "SHELFSYNC_KAFKA_SASL_USERNAME",
    "SHELFSYNC_KAFKA_SASL_PASSWORD",
  ]);
  return (
    settings.SHELFSYNC_KAFKA_SASL_MECHANISM &&
    ({
      mechanism: settings.SHELFSYNC_KAFKA_SASL_MECHANISM.toLowerCase(),
      username: settings.SHELFSYNC_KAFKA_SASL_USERNAME,
      password: settings.SHELFSYNC_KAFKA_SASL_PASSWORD,
    } as SASLOptions)
  );
}

function assertAllOrNone(settings: Settings, names: readonly (keyof Settings)[]): void {
  const given = names.find((name) => settings[name] !== undefined);
  const missing = names.filter((name) => settings[name] === undefined);
  if (given && missing.length > 0)
    throw new InputError(missing.map((name) => `${name} is not set, and ${given} needs it`).join("\n"));
}
