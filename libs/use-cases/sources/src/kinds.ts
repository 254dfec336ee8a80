import { z } from "zod";

import { commerceml } from "./commerceml";
import { feed } from "./feed";
import type { SourceKind } from "./kind";
import { moysklad } from "./moysklad";
import { rates } from "./rates";

// A new kind adds itself to both.

/** By the `kind` of their settings. */
export const KINDS: Readonly<Record<string, SourceKind>> = {
  commerceml,
  feed,
  moysklad,
  rates,
};

export const anySettings = z.discriminatedUnion("kind", [
  commerceml.settings,
  feed.settings,
  moysklad.settings,
  rates.settings,
]);
