import { Languages } from "lucide-react";
import type { ReactNode } from "react";

import { chooseLanguage } from "./choice";
import { language, LANGUAGES, t } from "./text";

export function LanguageSwitch(): ReactNode {
  const origin = t("Translated by a language model.");
  return (
    <div className="language" title={origin}>
      <Languages />
      <select
        aria-label={t("Language")}
        value={language()}
        onChange={({ target }) => chooseLanguage(target.value)}
      >
        {Object.entries(LANGUAGES).map(([tag, name]) => (
          <option key={tag} value={tag} lang={tag}>
            {name}
          </option>
        ))}
      </select>
      {language() !== "en" && <small>{origin}</small>}
    </div>
  );
}
