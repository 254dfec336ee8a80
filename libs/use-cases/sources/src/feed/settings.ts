import { slug } from "@shelfsync/catalog";
import { z } from "zod";

import { seconds, sourceSettings } from "../kind";

export const feedSettings = sourceSettings.extend({
  kind: z.literal("feed"),
  url: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL" })
    .max(2000)
    .optional()
    .describe("Of a CSV, XLSX or YML file, or a Google Sheets link. A secret, and needed at first"),
  profile: slug.optional().describe("The import profile to read it with"),
  everySeconds: seconds(60, 900),
  sandbox: z
    .boolean()
    .default(false)
    .describe("Reads the file in the sandbox that has the name at the end of the URL"),
});
export type FeedSettings = z.output<typeof feedSettings>;
