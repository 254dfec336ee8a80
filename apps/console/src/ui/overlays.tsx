import { X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { createPortal } from "react-dom";

import { t } from "../language/text";
import { createStore } from "../store";
import { Notice, type Parent } from "./basics";
import { Input } from "./fields";

const GOOD_NEWS_MS = 6000;

/** The browser keeps the focus inside, closes it on Escape, and gives the focus back. */
export function Dialog({
  title,
  onClose,
  children,
}: Parent & { title: string; onClose: () => void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, []);
  return createPortal(
    <dialog ref={dialog} aria-label={title} onClose={(event) => event.target === dialog.current && onClose()}>
      <h2>{title}</h2>
      {children}
      <button type="button" className="icon close" aria-label={t("Close")} onClick={onClose}>
        <X />
      </button>
    </dialog>,
    document.body,
  );
}

export interface Question {
  readonly title: string;
  /** A string is shown as a paragraph. */
  readonly body: ReactNode;
  readonly yes: string;
  /** By default "Cancel". */
  readonly no?: string;
  readonly danger?: boolean;
}

const asking = createStore<(Question & { answer: (yes: boolean) => void }) | null>(null);

/** The person said no, which is not a failure. */
export class Declined extends Error {}

/** Throws Declined unless the person agrees. */
export async function confirm(question: Question): Promise<void> {
  const agreed = await new Promise<boolean>((answer) => asking.set({ ...question, answer }));
  asking.set(null);
  if (!agreed) throw new Declined();
}

const informing = createStore<{ title: string; body: ReactNode } | null>(null);

/** For an outcome that must be read. */
export const inform = (title: string, body: ReactNode): void => informing.set({ title, body });

export function showToCopy(title: string, label: string, value: string, hint: string): void {
  inform(title, <Input {...{ label, value, hint }} readOnly onFocus={({ target }) => target.select()} />);
}

export const showSecret = (title: string, secret: string): void =>
  showToCopy(title, t("Secret"), secret, t("Copy it now. It is not shown again."));

const news = createStore<{ tone: "good" | "bad"; text: string } | null>(null);

/** Bad news stays until it is dismissed. */
export function toast(text: string, tone: "good" | "bad" = "good"): void {
  const told = { tone, text };
  news.set(told);
  if (tone === "good") setTimeout(() => news.get() === told && news.set(null), GOOD_NEWS_MS);
}

export function Overlays(): ReactNode {
  const question = asking.use();
  const outcome = informing.use();
  const told = news.use();
  return (
    <>
      {question && (
        <Dialog title={question.title} onClose={() => question.answer(false)}>
          <div className="stack">
            {typeof question.body === "string" ? <p>{question.body}</p> : question.body}
          </div>
          <footer className="row">
            <button type="button" onClick={() => question.answer(false)}>
              {question.no ?? t("Cancel")}
            </button>
            <button
              type="button"
              className={question.danger ? "danger" : "primary"}
              onClick={() => question.answer(true)}
            >
              {question.yes}
            </button>
          </footer>
        </Dialog>
      )}
      {outcome && (
        <Dialog title={outcome.title} onClose={() => informing.set(null)}>
          <div className="stack">{outcome.body}</div>
          <footer className="row">
            <button type="button" className="primary" onClick={() => informing.set(null)}>
              {t("Done")}
            </button>
          </footer>
        </Dialog>
      )}
      <div className="toast" role="status">
        {told && (
          <Notice tone={told.tone}>
            {told.text}
            <button
              type="button"
              className="icon close"
              aria-label={t("Dismiss")}
              onClick={() => news.set(null)}
            >
              <X />
            </button>
          </Notice>
        )}
      </div>
    </>
  );
}
