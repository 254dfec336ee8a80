import type { Input, RouteName } from "@shelfsync/client";
import { useEffect, useState, type ReactNode } from "react";

import { call, type Reply } from "../api";
import { t } from "../language/text";
import type { Parent } from "../ui/basics";

interface Run<Result> {
  readonly done: number;
  readonly total: number;
  readonly reply?: Result;
  readonly error?: Error;
}

/**
 * Calls once, and cancels when its component goes. A new `key` on the component runs it again.
 * It keeps out of the cache, where a refresh would swap the plan that a person has read for another.
 */
export function useLongRun<Name extends RouteName>(name: Name, input: Input<Name>): Run<Reply<Name>> {
  const [first] = useState(input);
  const [run, setRun] = useState<Run<Reply<Name>>>({ done: 0, total: 0 });
  useEffect(() => {
    const stop = new AbortController();
    const update = (news: Partial<Run<Reply<Name>>>): void => {
      if (!stop.signal.aborted) setRun((known) => ({ ...known, ...news }));
    };
    call(name, first, { signal: stop.signal, onProgress: (done, total) => update({ done, total }) }).then(
      (reply) => update({ reply }),
      (error: unknown) => update({ error: error as Error }),
    );
    return () => stop.abort();
  }, [name, first]);
  return run;
}

export function Progress({ label, run, children }: Parent & { label: string; run: Run<unknown> }): ReactNode {
  const { done, total } = run;
  return (
    <div className="stack">
      <div className="row">
        <span className="spacer">{label}</span>
        {total > 0 && (
          <span className="quiet">
            {t("Products done: {done, number} of {total, number}", { done, total })}
          </span>
        )}
        {children}
      </div>
      <progress aria-label={label} {...(total > 0 && { value: done, max: total })} />
    </div>
  );
}
