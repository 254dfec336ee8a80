const MAX_CHARACTERS = 500;

/** Others' words, made fit for Postgres, which refuses a NUL or half a surrogate pair and with it the whole batch. */
export function storableText(text: string): string {
  return text.slice(0, MAX_CHARACTERS).replaceAll("\0", "").toWellFormed();
}
