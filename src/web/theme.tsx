import { type ReactNode, useState } from "react";
import { Icon } from "./parts/icon.tsx";

const KEY = "drover-theme";
const THEMES = ["system", "light", "dark"] as const;

type Theme = (typeof THEMES)[number];

const kept = (): Theme => THEMES.find((it) => it === localStorage.getItem(KEY)) ?? "system";

document.documentElement.dataset.theme = kept();

export function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(kept);
  const next = THEMES[THEMES.indexOf(theme) + 1] ?? "system";
  const label = `Theme: ${theme}. Change to ${next}`;
  const change = (): void => {
    localStorage.setItem(KEY, next);
    document.documentElement.dataset.theme = next;
    setTheme(next);
  };
  return (
    <button type="button" className="tool" aria-label={label} title={label} onClick={change}>
      <Icon name={theme} />
    </button>
  );
}
