import { type ReactNode, useEffect } from "react";
import { Dialog } from "./parts/dialog.tsx";
import { go } from "./route.ts";
import { store } from "./store.ts";

export const PLACES = [
  { path: "", name: "Needs you", icon: "inbox", key: "n" },
  { path: "runs", name: "Runs", icon: "list", key: "r" },
  { path: "queue", name: "Queue", icon: "stack", key: "q" },
  { path: "fleet", name: "Fleet", icon: "panes", key: "f" },
  { path: "stats", name: "Stats", icon: "chart", key: "s" },
] as const;

export const overlay = store<"start" | "shortcuts" | null>(null);

/** Moves the focus among the links that a page marks as its items. */
function step(by: number): void {
  const items = [...document.querySelectorAll<HTMLElement>("main [data-item]")];
  const from = items.findIndex((it) => it.closest("li")?.contains(document.activeElement));
  items[Math.max(0, Math.min(items.length - 1, from + by))]?.focus();
}

function search(): void {
  const box = (): HTMLElement | null => document.querySelector("input[type=search]");
  if (!box()) go("runs");
  setTimeout(() => box()?.focus(), 50);
}

const KEYS: readonly { key: string; does: string; run(): void }[] = [
  { key: "c", does: "New change", run: () => overlay.set("start") },
  { key: "/", does: "Search the runs", run: search },
  { key: "j", does: "Next item", run: () => step(1) },
  { key: "k", does: "Previous item", run: () => step(-1) },
  { key: "?", does: "These shortcuts", run: () => overlay.set("shortcuts") },
];

export function useShortcuts(): void {
  useEffect(() => {
    let last = "";
    const onKey = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      const isTyping =
        target instanceof Element && target.closest("input, textarea, select, dialog");
      if (isTyping || ctrlKey || metaKey || altKey) return;
      const place = last === "g" && PLACES.find((it) => it.key === key);
      const shortcut = KEYS.find((it) => it.key === key);
      last = key;
      if (place || shortcut) event.preventDefault();
      if (place) go(place.path);
      else shortcut?.run();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

export function ShortcutsDialog({ onClose }: { onClose(): void }): ReactNode {
  const rows = [
    ...PLACES.map(({ name, key }) => ({ keys: ["g", key], does: name })),
    ...KEYS.map(({ key, does }) => ({ keys: [key], does })),
    { keys: ["Ctrl", "Enter"], does: "Send what you have typed" },
  ];
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {rows.map(({ keys, does }) => (
          <div key={does}>
            <dt>{does}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
