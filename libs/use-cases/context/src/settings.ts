import { readSecretsFolder, type SecretsFolder } from "@shelfsync/events";
import {
  commaList,
  httpUrl,
  positiveInteger,
  readHttpSettings,
  readSettings,
  type HttpSettings,
} from "@shelfsync/runtime";
import { z } from "zod";

import { readSignInSettings, type SignInSettings } from "./sign-in-settings";

export interface ApiSettings extends HttpSettings {
  /** A key with every right, from which the first stored keys are made. */
  readonly operatorKey: string | undefined;
  readonly signIn: SignInSettings | undefined;
  /** Where connectors for sellers' own databases are run. */
  readonly connectUrl: string | undefined;
  /** Where their passwords are put for Kafka Connect. */
  readonly connectSecrets: SecretsFolder | undefined;
  readonly requestsPerMinute: number;
  /** What one unit of each currency is roughly worth. It only puts the inbox in order. */
  readonly rankingRates: Readonly<Record<string, number>>;
}

const rates = commaList
  .pipe(z.array(z.string().regex(/^[A-Z]{3}=\d+(\.\d+)?$/, "write it as EUR=1,RUB=0.01")))
  .transform((pairs) => Object.fromEntries(pairs.map((pair) => [pair.slice(0, 3), Number(pair.slice(4))])));

export function readApiSettings(): ApiSettings {
  const settings = readSettings({
    /** An API key with every right, of 32 to 200 characters and no spaces. */
    SHELFSYNC_OPERATOR_KEY: z
      .string()
      .regex(/^[!-~]{32,200}$/, "must have 32 to 200 characters and no spaces")
      .optional(),
    /** Kafka Connect. A login goes in the address, percent-encoded. The API needs it only for sellers' connectors. */
    SHELFSYNC_CONNECT_URL: httpUrl.optional(),
    /** The limit per key and replica. */
    SHELFSYNC_API_REQUESTS_PER_MINUTE: positiveInteger(6000),
    /** What a unit of each currency is roughly worth, to order the inbox. Any other counts as 1. */
    SHELFSYNC_RANKING_RATES: rates.prefault("RUB=0.01"),
  });
  const http = readHttpSettings();
  return {
    ...http,
    signIn: readSignInSettings(http.publicUrl),
    operatorKey: settings.SHELFSYNC_OPERATOR_KEY,
    connectUrl: settings.SHELFSYNC_CONNECT_URL,
    connectSecrets: readSecretsFolder(),
    requestsPerMinute: settings.SHELFSYNC_API_REQUESTS_PER_MINUTE,
    rankingRates: settings.SHELFSYNC_RANKING_RATES,
  };
}
