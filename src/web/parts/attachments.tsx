import { type ClipboardEvent, type ReactNode, useRef, useState } from "react";
import type { api } from "../session.ts";
import { Icon } from "./icon.tsx";

type Attached = NonNullable<Parameters<typeof api.queue.add>[0]["attachments"]>[number];

function encoded(file: File): Promise<Attached> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Attach it again.`));
    reader.onload = () => {
      const content = String(reader.result).split(";base64,")[1] ?? "";
      resolve({ name: file.name, content, encoding: "base64" });
    };
    reader.readAsDataURL(file);
  });
}

/** The files that go with a request. They are chosen in the field, or pasted wherever `onPaste` is set. */
export function useAttachments(): {
  field: ReactNode;
  onPaste(event: ClipboardEvent): void;
  read(): Promise<Attached[] | undefined>;
} {
  const [files, setFiles] = useState<readonly { key: string; file: File }[]>([]);
  const chooser = useRef<HTMLInputElement>(null);
  const add = (more: FileList | null): void =>
    setFiles([...files, ...[...(more ?? [])].map((file) => ({ key: crypto.randomUUID(), file }))]);
  const field = (
    <>
      <div className="attach">
        <button type="button" className="button" onClick={() => chooser.current?.click()}>
          Attach files…
        </button>
        <span className="muted">or paste a screenshot into the request</span>
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            add(target.files);
            target.value = "";
          }}
        />
      </div>
      {files.length > 0 && (
        <ul className="attached" aria-label="Attachments">
          {files.map(({ key, file }) => (
            <li key={key}>
              <span className="mono">{file.name}</span>
              <span className="muted">{Math.ceil(file.size / 1000)} kB</span>
              <button
                type="button"
                className="tool"
                aria-label={`Remove ${file.name}`}
                onClick={() => setFiles(files.filter((it) => it.key !== key))}
              >
                <Icon name="close" />
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
  return {
    field,
    onPaste({ clipboardData }) {
      if (clipboardData.files.length > 0) add(clipboardData.files);
    },
    read: async () =>
      files.length > 0 ? Promise.all(files.map(({ file }) => encoded(file))) : undefined,
  };
}
