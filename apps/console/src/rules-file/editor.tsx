import { range } from "es-toolkit";
import { useMemo, useRef, type ReactNode } from "react";

import { t } from "../language/text";
import { Notice } from "../ui/basics";

export interface Fault {
  /** Such as "line 12". */
  readonly at: string;
  readonly detail: string;
}

interface Props {
  readonly text: string;
  readonly faults: readonly Fault[];
  /** Without it, the text can only be read. */
  readonly onChange?: (text: string) => void;
}

export function Editor({ text, faults, onChange }: Props): ReactNode {
  const area = useRef<HTMLTextAreaElement>(null);
  const gutter = useRef<HTMLPreElement>(null);
  const lineCount = text.split("\n").length;
  const numbers = useMemo(() => range(1, lineCount + 1).join("\n"), [lineCount]);

  function goTo(line: number): void {
    const editor = area.current;
    if (!editor) return;
    const lines = editor.value.split("\n").slice(0, line);
    const end = lines.join("\n").length;
    editor.focus();
    editor.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
    editor.scrollTop = line * parseFloat(getComputedStyle(editor).lineHeight) - editor.clientHeight / 2;
  }

  return (
    <>
      <div className="editor">
        <pre ref={gutter} aria-hidden>
          {numbers}
        </pre>
        <textarea
          ref={area}
          aria-label={t("Text of the rules file")}
          placeholder={onChange ? t("Load the present settings, open a file, or paste one here.") : undefined}
          wrap="off"
          spellCheck={false}
          readOnly={!onChange}
          value={text}
          onChange={({ target }) => onChange?.(target.value)}
          onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
        />
      </div>
      {faults.length > 0 && (
        <Notice tone="bad">
          <strong>{t("The file has errors, so nothing was changed.")}</strong>
          <div className="faults">
            {faults.map(({ at, detail }) => {
              const line = Number(at.replace("line ", ""));
              return (
                <div key={`${at}/${detail}`}>
                  <button type="button" className="link" onClick={() => goTo(line)}>
                    {t("Line {line}", { line })}
                  </button>{" "}
                  {detail}
                </div>
              );
            })}
          </div>
        </Notice>
      )}
    </>
  );
}
