import type { RefObject } from 'preact';
import { useId, useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { PrincipalRef } from '../api/types';
import { touch } from '../state/view';
import { Avatar, GuestLabel } from '../ui/Avatar';
import { Label } from '../ui/controls';
import { arrowTarget, isComposing } from '../ui/keys';
import { Spinner, useSearch } from '../ui/load';
import { useTypeAhead } from './useTypeAhead';

const maxSuggestions = 6;

/** Who can be mentioned in a channel and matches what was typed: agents first, oneself last. */
export async function mentionable(channel_id: string, q: string, limit: number): Promise<PrincipalRef[]> {
  const params = { path: { channel_id }, query: { q: q || undefined, limit } };
  return (await call(api.GET('/channels/{channel_id}/mentionable', { params }))).items;
}

/** An `@` and the start of a name, if any. Like a handle, that neither starts nor ends with punctuation. */
const mentionAtEnd = /(?<![\p{L}\p{M}\p{N}_.@/`-])@((?:[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*)?)(?<![._-])$/u;

const insideCodeFence = (before: string) => (before.match(/^```/gm)?.length ?? 0) % 2 === 1;

interface Props {
  label: string;
  /** Stands in the empty field instead of the label. */
  placeholder?: string;
  input: RefObject<HTMLTextAreaElement | null>;
  channelId: string;
  value: string;
  onChange: (value: string) => void;
  /** Without it, Enter starts a new line. */
  onEnter?: () => void;
  onEscape?: () => void;
  onUpWhenEmpty?: () => void;
  onFiles?: (files: File[]) => void;
}

/** A text area that grows with its text and completes @-mentions. */
export function MessageInput({
  label,
  placeholder = label,
  input,
  channelId,
  value,
  onChange,
  onEnter,
  onEscape,
  onUpWhenEmpty,
  onFiles,
}: Props) {
  const id = useId();
  // Absent while no completion is wanted.
  const [caret, setCaret] = useState<number>();
  const [chosen, setChosen] = useState(0);
  const typed = caret === undefined ? undefined : mentionAtEnd.exec(value.slice(Math.max(0, caret - 80), caret))?.[1];
  const { found: suggestions, settled } = useSearch(
    typed,
    (text) => mentionable(channelId, text, maxSuggestions),
    (who) => `${who.display_name} ${who.handle}`,
  );
  const current = suggestions[chosen] ?? suggestions[0];

  function noteEdit(area: HTMLTextAreaElement) {
    onChange(area.value);
    setCaret(area.selectionStart);
    setChosen(0);
  }

  /** Puts a text in place of the selection and of this many code units before it. */
  function insert(text: string, replaced = 0) {
    const area = input.current;
    if (!area) return;
    area.setRangeText(text, area.selectionStart - replaced, area.selectionEnd, 'end');
    noteEdit(area);
  }

  function backspace() {
    const before = input.current?.value.slice(0, input.current.selectionStart) ?? '';
    insert('', /.$/su.exec(before)?.[0].length);
  }

  const complete = (who: PrincipalRef) => insert(`${who.handle} `, typed?.length);
  const dismiss = () => setCaret(undefined);

  const usesSuggestions = (event: KeyboardEvent) =>
    typed !== undefined &&
    /^(Enter|Tab|ArrowUp|ArrowDown)$/.test(event.key) &&
    !(event.shiftKey || event.ctrlKey || event.metaKey);

  /** What a key does here, if anything. */
  function actionOf(event: KeyboardEvent): (() => void) | undefined {
    const { key } = event;
    if (usesSuggestions(event)) {
      const next = arrowTarget(event, chosen, suggestions.length);
      if (next !== undefined) return () => setChosen(next);
      if (current) return () => complete(current);
      // Moving on to the Send button would let the next space send half a message.
      if (key === 'Tab') return () => insert(' ');
    }
    if (key === 'Escape') return typed === undefined ? onEscape : dismiss;
    if (key === 'ArrowUp' && !value) return onUpWhenEmpty;
    if (key !== 'Enter') return undefined;
    const newLine = event.shiftKey || touch.value || insideCodeFence(value.slice(0, input.current?.selectionStart));
    return event.ctrlKey || event.metaKey || !newLine ? onEnter : undefined;
  }

  const typeAhead = useTypeAhead({
    mustWait: (event) => !settled && usesSuggestions(event),
    press: (event) => {
      const action = actionOf(event);
      if (action) action();
      else if (event.key === 'Enter') insert('\n');
    },
    insert,
    backspace,
    leave: dismiss,
  });

  return (
    <div class="message-input" data-text={value}>
      <textarea
        ref={input}
        rows={1}
        dir="auto"
        value={value}
        aria-label={label}
        placeholder={placeholder}
        aria-autocomplete="list"
        aria-controls={current && id}
        aria-activedescendant={current && `${id}-${current.id}`}
        onBeforeInput={typeAhead.onBeforeInput}
        onInput={(event) => noteEdit(event.currentTarget)}
        onCompositionStart={typeAhead.interrupt}
        onKeyDown={(event) => {
          if (typeAhead.holdKey(event)) return;
          const action = isComposing(event) ? undefined : actionOf(event);
          const movesCaret =
            /^(Arrow|Home|End|Page)/.test(event.key) || (event.key === 'a' && (event.ctrlKey || event.metaKey));
          if (movesCaret && !action) {
            typeAhead.interrupt();
            dismiss();
          }
          if (!action) return;
          event.preventDefault();
          event.stopPropagation();
          action();
        }}
        onPointerDown={typeAhead.interrupt}
        onClick={dismiss}
        onBlur={typeAhead.onBlur}
        onPaste={(event) => {
          // Office programs put a picture of the copied text beside the text itself.
          const { clipboardData: data } = event;
          if (
            !onFiles ||
            !data?.files.length ||
            (data.types.includes('text/html') && data.types.includes('text/plain'))
          )
            return;
          event.preventDefault();
          onFiles([...data.files]);
        }}
      />
      {typeAhead.waiting && !current && (
        <p class="options suggestions muted" role="status">
          <Spinner /> Searching
        </p>
      )}
      {current && (
        <ul
          class="options suggestions"
          id={id}
          role="listbox"
          aria-label="People and agents"
          onMouseDown={(event) => event.preventDefault()}
        >
          {suggestions.map((who) => (
            <li
              key={who.id}
              id={`${id}-${who.id}`}
              role="option"
              aria-selected={who === current}
              onClick={() => (typeAhead.waiting ? setChosen(suggestions.indexOf(who)) : complete(who))}
            >
              <Avatar of={who} small />
              <b>{who.display_name}</b>
              <span class="muted">@{who.handle}</span>
              <GuestLabel of={who} />
              {who.kind === 'agent' && <Label tone="agent">Agent</Label>}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
