import {
  type ClipboardEventHandler,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useRef,
} from "react";
import { useAction } from "../use-action.ts";
import { useDraft, useKeyed } from "./drafts.ts";
import { Icon } from "./icon.tsx";
import { Problem } from "./page.tsx";

interface DialogProps {
  readonly title: string;
  readonly children?: ReactNode;
  onClose(): void;
}

export function Dialog({ title, children, onClose }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("textarea")?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <div className="dialog-head">
        <h2 id={heading}>{title}</h2>
        <button type="button" className="tool" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      {children}
    </dialog>
  );
}

/** A form's fields by name. One that is empty or not ticked is absent. */
export type Fields = Readonly<Record<string, string | undefined>>;

export function fieldsOf(form: HTMLFormElement, submitter?: HTMLElement | null): Fields {
  const entries = [...new FormData(form, submitter)].map(([name, value]) => [
    name,
    String(value).trim(),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

export function sendOnCtrlEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
    event.currentTarget.form?.requestSubmit();
}

interface FormDialogProps extends DialogProps {
  /** What it acts on, such as a run's id. What was typed is kept under this and the title. */
  readonly about?: string | undefined;
  /** What the button says. */
  readonly verb: string;
  readonly danger?: boolean | undefined;
  /** What is said once it is done. */
  readonly done: string;
  /** Another button, which is told apart by its field. */
  readonly other?: ReactNode;
  /** With `key`, sending it again after a lost reply does it once. */
  send(fields: Fields, key: string): Promise<unknown>;
}

/** It stays open until the server has taken it, and what was typed is kept if it is closed sooner. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const { title, about = "", children, verb, danger, done, other, send, onClose } = props;
  const { act, isBusy, problem } = useAction();
  const form = useRef<HTMLFormElement>(null);
  const forget = useDraft(form, `${about} ${title}`);
  const keyed = useKeyed(`${about} ${title}`);
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        ref={form}
        className="stack"
        aria-busy={isBusy}
        onSubmit={async (event) => {
          event.preventDefault();
          const fields = fieldsOf(event.currentTarget, event.nativeEvent.submitter);
          const sendOnce = (): Promise<void> => keyed(fields.text, (key) => send(fields, key));
          if (await act(() => sendOnce().then(forget), done)) onClose();
        }}
      >
        {children}
        <Problem reason={problem} />
        <div className="buttons end">
          <button type="submit" className={danger ? "button danger" : "button primary"}>
            {verb}
          </button>
          {other}
        </div>
      </form>
    </Dialog>
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Words(props: {
  label: string;
  required?: boolean;
  hint?: string;
  onPaste?: ClipboardEventHandler | undefined;
}): ReactNode {
  return (
    <Field label={props.label}>
      <textarea
        name="text"
        rows={4}
        required={props.required}
        placeholder={props.hint}
        onKeyDown={sendOnCtrlEnter}
        onPaste={props.onPaste}
      />
    </Field>
  );
}

export function Tick({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <label className="tick">
      <input type="checkbox" name={name} />
      {children}
    </label>
  );
}

export function Line(props: {
  name: string;
  label: string;
  hint: string;
  required?: boolean;
}): ReactNode {
  return (
    <Field label={props.label}>
      <input name={props.name} placeholder={props.hint} required={props.required} />
    </Field>
  );
}
