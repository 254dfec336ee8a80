import { z } from "zod";

import { httpUrl, readSettings } from "./settings";

export interface HttpSettings {
  readonly host: string;
  readonly port: number;
  /** Where others reach that port, if they can. */
  readonly publicUrl: string | undefined;
}

export function readHttpSettings(): HttpSettings {
  const settings = readSettings({
    /** Where the API, or listing-sync's feed server, listens. */
    SHELFSYNC_HTTP_HOST: z.string().default("0.0.0.0"),
    /** Its port. */
    SHELFSYNC_HTTP_PORT: z.coerce.number().int().min(1).max(65_535).default(8080),
    /** Where others reach that server. Consent links need the API's, and the feed server does not start without its own. */
    SHELFSYNC_PUBLIC_URL: httpUrl.optional(),
  });
  return {
    host: settings.SHELFSYNC_HTTP_HOST,
    port: settings.SHELFSYNC_HTTP_PORT,
    publicUrl: settings.SHELFSYNC_PUBLIC_URL,
  };
}
