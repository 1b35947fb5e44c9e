import type { ReactNode } from "react";
import type { Run } from "../../../client/index.ts";
import { Mark } from "../../parts/badge.tsx";
import { Findings } from "../../parts/decision.tsx";
import { Facts } from "../../parts/page.tsx";
import { Outside } from "../../parts/text.tsx";
import { plural } from "../../words.ts";

export function Generation({ run: { generate } }: { run: Run }): ReactNode {
  if (!generate) return null;
  const { type, state, patches, passed, errors, archive, link } = generate;
  const steps = passed.length > 0 && (
    <ul className="checklist across">
      {passed.map((step) => (
        <li key={step}>
          <Mark word="passed" />
          {step}
        </li>
      ))}
    </ul>
  );
  return (
    <div className="card padded stack">
      <Facts
        rows={{
          Type: type,
          State: state,
          "Build steps": steps || "None has passed yet",
          Patches: patches === 0 ? "None" : `${patches}, each built again`,
          Archive:
            archive &&
            `${plural(archive.files, "file")}, ${Math.ceil(archive.bytes / 1000).toLocaleString("en")} kB`,
          "SHA-256": archive && <code>{archive.sha256}</code>,
          Link: link?.startsWith("http") && <Outside url={link}>A signed link, to share</Outside>,
        }}
      />
      <Findings findings={errors} />
    </div>
  );
}
