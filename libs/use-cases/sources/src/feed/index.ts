import { InputError } from "@shelfsync/runtime";

import type { SourceKind } from "../kind";
import { feedSettings } from "./settings";

export const feed: SourceKind<typeof feedSettings> = {
  settings: feedSettings,
  secretFields: ["url"],
  run: () => Promise.reject(new InputError("Feeds cannot be read yet.")),
};
