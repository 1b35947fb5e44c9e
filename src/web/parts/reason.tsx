import type { ReactNode } from "react";
import type { Standing } from "../../client/index.ts";
import { apartFromCommands, type Told, waysOf } from "../remedies.ts";
import { Meta, Prose } from "./text.tsx";

const uncapital = (text: string): string => text.charAt(0).toLowerCase() + text.slice(1);

interface ReasonProps {
  readonly reason: Told;
  /** The run whose buttons are next to it. */
  readonly beside?: Standing | undefined;
  /** What follows its message. */
  readonly children?: ReactNode;
}

/** A reason's message, and under it those of its remedies that are not buttons. */
export function Reason({ reason, beside, children }: ReasonProps): ReactNode {
  const [message, commands] = apartFromCommands(reason);
  const ways = waysOf(reason, beside);
  const links = ways.flatMap((it) => (it.as === "link" && it.to !== location.hash ? it : []));
  const words = ways.flatMap((it) => (it.as === "words" ? uncapital(it.label) : []));
  return (
    <div className="reason">
      <p>
        <Prose text={message} /> {children}
      </p>
      {links.length > 0 && (
        <Meta>
          {links.map(({ label, to }) => (
            <a key={label} href={to}>
              {label}
            </a>
          ))}
        </Meta>
      )}
      {words.length > 0 && <Meta>{`Only in a terminal: ${words.join("; ")}.`}</Meta>}
      {commands && (
        <details className="meta">
          <summary>In a terminal</summary>
          <Prose text={commands} />
        </details>
      )}
    </div>
  );
}
