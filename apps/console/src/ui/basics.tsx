import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import { useEffect, type ReactNode } from "react";

import { dateTime, duration, words } from "../format";
import { t } from "../language/text";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export interface Parent {
  readonly children?: ReactNode;
}

interface Headed extends Parent {
  readonly title: string;
  readonly about?: ReactNode;
  readonly actions?: ReactNode;
}

export function Page({ title, about, actions, children }: Headed): ReactNode {
  useEffect(() => {
    document.title = `${title} · Shelfsync`;
  }, [title]);
  return (
    <div className="page">
      <header className="heading">
        <div>
          <h1>{title}</h1>
          {about && <p>{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Card({ title, about, actions, children }: Headed): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <header className="heading">
        <div>
          <h2>{title}</h2>
          {about && <p>{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </section>
  );
}

export function Badge({ tone = "plain", children }: Parent & { tone?: Tone }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

const STATUSES_BY_TONE: readonly [Tone, readonly string[]][] = [
  ["good", ["live", "healthy", "confirmed", "done", "delivered", "ok"]],
  ["warn", ["behind", "attention", "held", "deferred", "unknown", "quarantined", "paused", "retrying"]],
  ["bad", ["failing", "stopped", "rejected", "refused", "failed"]],
  ["info", ["dry-run", "pending", "running", "active"]],
];

/** One of the API's own words for a mode, health or verdict. */
export function Status({ is }: { is: string }): ReactNode {
  return (
    <Badge tone={STATUSES_BY_TONE.find(([, statuses]) => statuses.includes(is))?.[0]}>{words(is)}</Badge>
  );
}

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, info: Info, plain: Info };

export function Notice({ tone, children }: Parent & { tone: Tone }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Empty({ children }: Parent): ReactNode {
  return <p className="empty">{children}</p>;
}

/** If a refresh fails, what was read before stays, and is marked as old. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error, dataUpdatedAt, refetch } = query;
  return (
    <>
      {error && (
        <Notice tone="bad">
          {error.message}{" "}
          {data !== undefined && t("This is as of {time}.", { time: dateTime(dataUpdatedAt) })}{" "}
          <button type="button" className="link" onClick={() => void refetch()}>
            {t("Try again")}
          </button>
        </Notice>
      )}
      {data === undefined
        ? !error && <div className="loading" role="progressbar" aria-label={t("Loading")} />
        : children(data)}
    </>
  );
}

export function Ago({ at }: { at: string }): ReactNode {
  const seconds = (Date.now() - Date.parse(at)) / 1000;
  return (
    <time dateTime={at} title={dateTime(at)}>
      {seconds < -5
        ? t("in {duration}", { duration: duration(-seconds) })
        : t("{duration} ago", { duration: duration(seconds) })}
    </time>
  );
}

/** A cell's main line, with a quieter one under it. */
export function TwoLines({ children, under }: Parent & { under: ReactNode }): ReactNode {
  return (
    <>
      <div>{children}</div>
      <div className="quiet small">{under}</div>
    </>
  );
}

export function Figures({ of }: { of: Readonly<Record<string, ReactNode>> }): ReactNode {
  return (
    <dl className="figures">
      {Object.entries(of).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
