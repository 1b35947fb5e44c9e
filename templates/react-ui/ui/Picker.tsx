import { useCombobox } from "downshift";
import { type ChangeEvent, type ComponentProps, type FocusEvent, useState } from "react";
import { describe } from "./api";
import type { Row } from "./model";
import { useRecords, useTitles } from "./queries";
import { resourceAt, titleOf } from "./resources";

interface Props {
  path: string;
  label: string;
  ids: readonly number[];
  onChange: (ids: readonly number[]) => void;
  multiple?: boolean;
  inputProps?: ComponentProps<"input">;
}

/** Chooses records by searching the API, so it reaches any number of them. */
export function Picker({ path, label, ids, onChange, multiple = false, inputProps }: Props) {
  const resource = resourceAt(path);
  const titleFor = useTitles(path, ids);
  const [typed, setTyped] = useState<string | null>(null);
  const [isOpen, setOpen] = useState(false);
  const { data, error, isPlaceholderData } = useRecords(
    path,
    { q: typed ?? "", sort: resource.titleKey ?? "", limit: "20" },
    isOpen,
  );
  const items = data?.rows.filter(({ id }) => !multiple || !ids.includes(id)) ?? [];
  const chosen = multiple ? undefined : ids[0];

  const { getInputProps, getMenuProps, getItemProps, highlightedIndex } = useCombobox<Row>({
    items,
    inputId: inputProps?.id,
    selectedItem: null,
    inputValue: typed ?? (chosen === undefined ? "" : titleFor(chosen)),
    defaultHighlightedIndex: 0,
    itemToString: (row) => (row ? titleOf(resource, row) : ""),
    stateReducer(state, { type, changes }) {
      const { InputBlur, InputKeyDownEnter } = useCombobox.stateChangeTypes;
      // What is listed answers an earlier search until the new one comes, and must not be chosen by Enter.
      if (type === InputKeyDownEnter && isPlaceholderData) return state;
      // Leaving the field chooses nothing.
      return type === InputBlur ? { ...changes, selectedItem: null } : changes;
    },
    onIsOpenChange({ isOpen }) {
      setOpen(isOpen);
      if (!isOpen) setTyped(null);
    },
    onSelectedItemChange({ selectedItem }) {
      if (selectedItem) onChange(multiple ? [...ids, selectedItem.id] : [selectedItem.id]);
    },
  });

  const more = data && data.total > data.rows.length && `${data.total.toLocaleString()} match. Type to narrow them.`;
  const note = error ? describe(error) : !data ? "Loading…" : items.length === 0 ? "Nothing matches." : more;
  const remove = (id: number) => (
    <button
      type="button"
      className="remove"
      aria-label={`Remove ${titleFor(id)}`}
      onClick={() => onChange(ids.filter((it) => it !== id))}
    >
      ×
    </button>
  );
  return (
    <div className="picker">
      <div className="control">
        {multiple &&
          ids.map((id) => (
            <span key={id} className="badge">
              {titleFor(id)}
              {remove(id)}
            </span>
          ))}
        <input
          {...getInputProps({
            placeholder: "Search…",
            ...inputProps,
            "aria-label": label,
            onFocus: (event: FocusEvent<HTMLInputElement>) => event.currentTarget.select(),
            onChange(event: ChangeEvent<HTMLInputElement>) {
              setTyped(event.target.value);
              if (event.target.value === "" && !multiple) onChange([]);
            },
          })}
        />
        {chosen !== undefined && remove(chosen)}
      </div>
      <div className="menu" hidden={!isOpen}>
        <ul {...getMenuProps({ "aria-label": `${label} options` })} aria-busy={isPlaceholderData}>
          {isOpen &&
            items.map((row, index) => (
              <li key={row.id} data-highlighted={index === highlightedIndex} {...getItemProps({ item: row, index })}>
                {titleOf(resource, row)}
                {resource.titleKey && <small className="muted">#{row.id}</small>}
              </li>
            ))}
        </ul>
        {note && <p className="muted">{note}</p>}
      </div>
    </div>
  );
}
