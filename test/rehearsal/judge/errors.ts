interface LogLine {
  readonly level: string;
  readonly msg?: string;
  readonly err?: { readonly message: string };
}

/** Each error that a service logged, with how often. */
export function countErrors(logs: readonly { name: string; text: string }[]): Record<string, number> {
  const errors = logs.flatMap(({ name, text }) =>
    (text.match(/^\{"level":"(?:error|fatal)".*\}$/gm) ?? []).map((line) => {
      const { msg, err } = JSON.parse(line) as LogLine;
      return [name.replace(/\.log$/, ""), msg, err?.message].filter(Boolean).join(": ");
    }),
  );
  return Object.fromEntries(
    [...Map.groupBy(errors, (error) => error)].map(([error, its]) => [error, its.length]),
  );
}
