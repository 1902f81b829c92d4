import type { RefObject } from 'preact';
import { useId, useLayoutEffect, useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { PrincipalRef } from '../api/types';
import { touch } from '../state/view';
import { Avatar, GuestLabel } from '../ui/Avatar';
import { Label } from '../ui/controls';
import { arrowTarget, isComposing } from '../ui/keys';
import { useSearch } from '../ui/load';

const maxSuggestions = 6;

/** Who can be mentioned in a channel and matches what was typed: agents first, oneself last. */
export async function mentionable(channel_id: string, q: string, limit: number): Promise<PrincipalRef[]> {
  const params = { path: { channel_id }, query: { q: q || undefined, limit } };
  return (await call(api.GET('/channels/{channel_id}/mentionable', { params }))).items;
}

const insideCodeFence = (before: string) => (before.match(/^```/gm)?.length ?? 0) % 2 === 1;

interface Props {
  label: string;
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
  // The text at which Enter was pressed before the server had said whether there is a mention to complete.
  const [enteredEarly, setEnteredEarly] = useState<string>();
  const typed =
    caret === undefined
      ? undefined
      : /(?<![\p{L}\p{N}_.@/`-])@([\p{L}\p{N}._-]*)$/u.exec(value.slice(Math.max(0, caret - 80), caret))?.[1];
  const { found: suggestions, settled } = useSearch(
    typed,
    (text) => mentionable(channelId, text, maxSuggestions),
    (who) => `${who.display_name} ${who.handle}`,
  );
  const current = suggestions[chosen] ?? suggestions[0];

  function complete(who: PrincipalRef) {
    if (!input.current || caret === undefined || typed === undefined) return;
    input.current.setRangeText(`${who.handle} `, caret - typed.length, caret, 'end');
    onChange(input.current.value);
    setCaret(undefined);
  }

  /** What a key does here, if anything. */
  function actionOf(event: KeyboardEvent): (() => void) | undefined {
    const { key } = event;
    if (current) {
      const next = arrowTarget(event, chosen, suggestions.length);
      if (next !== undefined) return () => setChosen(next);
      if ((key === 'Enter' || key === 'Tab') && !event.shiftKey) return () => complete(current);
      if (key === 'Escape') return () => setCaret(undefined);
    }
    if (key === 'Escape') return onEscape;
    if (key === 'ArrowUp' && !value) return onUpWhenEmpty;
    if (key !== 'Enter') return undefined;
    const newLine = event.shiftKey || touch.value || insideCodeFence(value.slice(0, input.current?.selectionStart));
    if (event.ctrlKey || event.metaKey) return onEnter;
    if (newLine || !onEnter) return undefined;
    return typed === undefined || settled ? onEnter : () => setEnteredEarly(value);
  }

  useLayoutEffect(() => setChosen(0), [typed]);

  useLayoutEffect(() => {
    if (enteredEarly === undefined || !settled) return;
    setEnteredEarly(undefined);
    if (enteredEarly !== value || typed === undefined) return;
    if (current) complete(current);
    else onEnter?.();
  }, [enteredEarly, settled]);

  return (
    <div class="message-input" data-text={value}>
      <textarea
        ref={input}
        rows={1}
        dir="auto"
        value={value}
        aria-label={label}
        placeholder={label}
        aria-autocomplete="list"
        aria-controls={current && id}
        aria-activedescendant={current && `${id}-${current.id}`}
        onInput={({ currentTarget }) => {
          onChange(currentTarget.value);
          setCaret(currentTarget.selectionStart);
        }}
        onKeyDown={(event) => {
          const action = isComposing(event) ? undefined : actionOf(event);
          if (/^(ArrowLeft|ArrowRight|Home|End)$/.test(event.key)) setCaret(undefined);
          if (!action) return;
          event.preventDefault();
          event.stopPropagation();
          action();
        }}
        onClick={() => setCaret(undefined)}
        onBlur={() => setCaret(undefined)}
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
              onClick={() => complete(who)}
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
