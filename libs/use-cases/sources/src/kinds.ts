import { z } from "zod";

import type { SourceKind } from "./kind";

// A new kind adds itself to both.

/** By the `kind` of their settings. */
export const KINDS: Readonly<Record<string, SourceKind>> = {};

export const anySettings = z.discriminatedUnion("kind", []);
