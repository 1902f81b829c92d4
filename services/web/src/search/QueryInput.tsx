import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PrincipalRef } from '../api/types';
import { channels, displayName, latest, me, partners, principal, spaces } from '../state/directory';
import { formatIn } from '../state/timeZone';
import { fold } from '../ui/format';
import { arrowTarget, isComposing } from '../ui/keys';
import { useSearch } from '../ui/load';
import { maxMatches, personOption } from '../ui/people';
import { keepBeside } from '../ui/Popover';
import { complete, filters, partAt, writeFilter, type Part } from './completion';

type Offer = [completion: string, detail: string];

const dayMs = 24 * 60 * 60 * 1000;
const daysAgo = { Today: 0, Yesterday: 1, 'A week ago': 7, '30 days ago': 30 };

/** The channels by name, and each conversation with one person by that person's handle. */
function places(): Offer[] {
  return channels.values().flatMap((channel): Offer[] => {
    if (channel.kind !== 'dm') return [[channel.name, spaces.get(channel.space_id)?.name ?? '']];
    const [first, second] = partners(channel);
    const partner = second ? undefined : principal(first);
    return partner && !latest(partner).erased
      ? [[`@${partner.handle}`, `Direct messages with ${displayName(partner)}`]]
      : [];
  });
}

/** Swedish writes a date as the server reads it. */
const days = () =>
  Object.entries(daysAgo).map(([name, ago]): Offer => [
    formatIn(me().time_zone ?? 'UTC', Date.now() - ago * dayMs, { dateStyle: 'short' }, 'sv') ?? '',
    name,
  ]);

function offersFor({ kind, typed }: Part, authors: PrincipalRef[]): Offer[] {
  if (!kind) {
    const begun = Object.entries(filters).filter(([name]) => typed && name.startsWith(typed.toLowerCase()));
    return begun.map(([name, does]) => [`${name}:`, does]);
  }
  if (kind === 'from') return authors.map((who) => [writeFilter(kind, who.handle), displayName(who)]);
  const values: Offer[] = kind === 'in' ? places() : kind === 'has' ? [['file', filters.has]] : days();
  const start = fold(typed.replace(/^#/, ''));
  const leads = ([value]: Offer) => Number(fold(value).startsWith(start));
  return values
    .filter((offer) => fold(offer.join(' ')).includes(start))
    .sort((a, b) => leads(b) - leads(a))
    .slice(0, maxMatches)
    .map(([value, detail]) => [writeFilter(kind, value), detail]);
}

interface Props {
  initial: string;
  focused: boolean;
  searchAuthors: (text: string) => Promise<PrincipalRef[]>;
}

/**
 * The field for a query, which completes filters. Enter searches unless the person has moved to an offer, so that it
 * does the same whether or not the offers have arrived. Tab takes the first value of a filter.
 */
export function QueryInput({ initial, focused, searchAuthors }: Props) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [part, setPart] = useState<Part>();
  const [chosen, setChosen] = useState(-1);
  const name = part?.kind === 'from' ? part.typed.replace(/^@/, '') : undefined;
  const { found } = useSearch(name, searchAuthors, (who) => personOption(who)[1]);
  const offers = part ? offersFor(part, found) : [];
  const open = offers.length > 0;

  useLayoutEffect(() => {
    if (!focused) return;
    input.current?.focus();
    // Firefox would leave the caret before the words.
    input.current?.setSelectionRange(input.current.value.length, input.current.value.length);
  }, []);
  useLayoutEffect(() => {
    if (!input.current || !list.current) return;
    list.current.style.width = `${input.current.offsetWidth}px`;
    list.current.showPopover();
    return keepBeside(input.current, list.current);
  }, [open]);

  function offerAtCaret(field: HTMLInputElement) {
    setPart(partAt(field.value, field.selectionStart ?? 0));
    setChosen(-1);
  }

  function take([completion]: Offer) {
    const field = input.current;
    if (!field || !part) return;
    const { query, caret } = complete(field.value, part, completion);
    field.value = query;
    field.setSelectionRange(caret, caret);
    offerAtCaret(field);
  }

  /** What a key does while there are offers, if anything. */
  function actionOf(event: KeyboardEvent): (() => void) | undefined {
    if (event.key === 'Escape') return () => setPart(undefined);
    const next = arrowTarget(event, event.key === 'ArrowUp' ? Math.max(chosen, 0) : chosen, offers.length);
    if (next !== undefined) return () => setChosen(next);
    const tab = event.key === 'Tab' && !event.shiftKey;
    const offer = offers[chosen] ?? (tab && part?.kind ? offers[0] : undefined);
    return offer && (tab || event.key === 'Enter') ? () => take(offer) : undefined;
  }

  return (
    <>
      <input
        ref={input}
        type="text"
        role="combobox"
        name="q"
        defaultValue={initial}
        placeholder="Words to find"
        enterkeyhint="search"
        autocomplete="off"
        autocapitalize="none"
        aria-label="Words to find"
        aria-autocomplete="list"
        aria-expanded={open}
        aria-controls={open ? id : undefined}
        aria-activedescendant={offers[chosen] && `${id}-${chosen}`}
        onInput={(event) => offerAtCaret(event.currentTarget)}
        onBlur={() => setPart(undefined)}
        onKeyDown={(event) => {
          if (isComposing(event)) return;
          const action = open ? actionOf(event) : undefined;
          if (action) event.preventDefault();
          else if (event.key === 'Enter') setPart(undefined);
          action?.();
        }}
      />
      {open && (
        <div ref={list} class="menu picker" popover="manual" onMouseDown={(event) => event.preventDefault()}>
          <ul id={id} class="options" role="listbox" aria-label="Filters">
            {offers.map((offer, i) => (
              <li key={i} id={`${id}-${i}`} role="option" aria-selected={i === chosen} onClick={() => take(offer)}>
                <b>{offer[0]}</b> <span class="muted">{offer[1]}</span>
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
