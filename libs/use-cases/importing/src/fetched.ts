import type { FieldError } from "@shelfsync/runtime";

import type { ReadFile } from "./reader-thread";

/** What a source knows of a file that it has fetched. Its figures are repeats where they equal the last file's. */
export interface Fetched {
  readonly source: string;
  /** When it was made. Called once it has been read, and what this throws ends the import before it is listed. */
  madeAt(file: ReadFile): Date;
  /** Says why the file may lack its end. Nothing that it lacks is then zeroed. */
  readonly doubt?: FieldError;
}
