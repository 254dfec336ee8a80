// A barcode scanner is a keyboard that types fast and presses Enter, wherever the focus happens to be.

import { useEffect, useEffectEvent } from "react";

/** In a field, only its speed tells a scanner from a person. */
const GAP_IN_FIELD_MS = 80;
/** Elsewhere nobody types, so a slow wireless scanner is understood too. */
const GAP_ELSEWHERE_MS = 600;
const SHORTEST_IN_FIELD = 3;

const isField = (target: EventTarget | null): target is HTMLInputElement =>
  target instanceof HTMLTextAreaElement ||
  (target instanceof HTMLInputElement && !/^(checkbox|radio)$/.test(target.type));

/** `data-scans` marks a field that deals with a scan and its Enter by itself. */
export function useScanner(onScan: (code: string) => void, onIgnored: () => void): void {
  const scanned = useEffectEvent(onScan);
  const ignored = useEffectEvent(onIgnored);
  useEffect(() => {
    let typed = "";
    let lastMs = 0;
    function onKey(event: KeyboardEvent): void {
      // The event's own time, as a busy page handles keys late.
      const { key, target, timeStamp } = event;
      const field = isField(target) ? target : undefined;
      if (field?.dataset.scans !== undefined) return;
      if (timeStamp - lastMs > (field ? GAP_IN_FIELD_MS : GAP_ELSEWHERE_MS)) typed = "";
      if (key === "Enter") {
        const code = typed;
        if (code.length < (field ? SHORTEST_IN_FIELD : 1)) return;
        event.preventDefault();
        event.stopPropagation();
        // Some scanners end with two Enters, so a blank stays to swallow the second.
        typed = " ".repeat(SHORTEST_IN_FIELD);
        lastMs = timeStamp;
        if (!code.trim()) return;
        if (document.querySelector("dialog[open]")) {
          if (!field) ignored();
          return;
        }
        if (field?.value.endsWith(code.trim())) field.value = field.value.slice(0, -code.trim().length);
        scanned(code.trim());
        return;
      }
      const isShortcut =
        (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
      if (key === "Tab") typed = "";
      // Chromium's autofill sends events that have no key.
      if ((key as string | undefined)?.length !== 1 || isShortcut || (key === " " && !typed.trim())) return;
      // A space would press the focused button, and a letter would choose from the focused list.
      if (!field) event.preventDefault();
      typed = typed.trimStart() + key;
      lastMs = timeStamp;
    }
    addEventListener("keydown", onKey, true);
    return () => removeEventListener("keydown", onKey, true);
  }, []);
}
