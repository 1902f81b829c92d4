import { ArrowDown } from 'lucide-preact';
import { Fragment, type ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { inBackground } from '../api/client';
import { live } from '../api/gateway';
import type { Message } from '../api/types';
import { myId } from '../state/directory';
import { messages, outbox, unread } from '../state/stores';
import type { Timeline } from '../state/timeline';
import { attentive } from '../state/view';
import { formatDay, sameDay } from '../ui/format';
import { Pending, Spinner, useLoad } from '../ui/load';
import { MessageRow } from './MessageRow';
import { OutgoingRow } from './OutgoingRow';
import { useScrollAnchor } from './useScrollAnchor';

/** Messages of one author within this time share a heading. */
const groupWithinMs = 5 * 60_000;

function continues(before: Message | undefined, authorId: string | undefined, at: number): boolean {
  if (!before || before.deleted_at || before.kind === 'system' || before.author.id !== authorId) return false;
  return at - Date.parse(before.created_at) < groupWithinMs && sameDay(at, before.created_at);
}

interface Props {
  timeline: Timeline;
  /** The message to show. A new object jumps again. */
  target?: { seq: number };
  /** Stands above the first message. */
  intro: ComponentChildren;
}

/** The messages of a thread: a window that slides as one scrolls, and marks as read what is seen at its end. */
export function History({ timeline, target, intro }: Props) {
  const { threadId } = timeline;
  const { viewport, atEnd, toEnd, toRow } = useScrollAnchor(() => !timeline.hasNewer);
  const [unreadAfter] = useState(() => {
    const state = unread.states.peek(threadId);
    return state?.unread_count ? state.last_read_seq : undefined;
  });
  // Where to be: at a message, at the first unread one, or with no `seq` at the end.
  const [goal, setGoal] = useState<{ seq?: number; unread?: true }>(
    target ?? (unreadAfter ? { seq: unreadAfter + 1, unread: true } : {}),
  );
  const arrival = useLoad(() => timeline.jump(goal.seq).then(() => goal), [goal]);
  const lastSent = outbox.lastSent.value;
  const sentBefore = useRef(lastSent);

  const shown = timeline.messageIds().flatMap((id) => messages.get(id) ?? []);
  const stored = new Set(shown.map((message) => message.author.id === myId.value && message.client_msg_id));
  const pending = outbox.entries.value.filter(
    (entry) => entry.threadId === threadId && !stored.has(entry.body.client_msg_id),
  );
  const range = timeline.window.value;
  const oldestUnread =
    unreadAfter !== undefined && range && range.first <= unreadAfter + 1
      ? shown.find(({ thread_seq, author }) => thread_seq > unreadAfter && author.id !== myId.value)
      : undefined;

  useEffect(() => target && setGoal(target), [target]);
  useLayoutEffect(() => {
    if (lastSent !== sentBefore.current && pending.some((entry) => entry.body.client_msg_id === lastSent)) setGoal({});
  }, [lastSent]);
  useLayoutEffect(() => {
    if (!arrival.value) return;
    const seq = goal.unread ? (oldestUnread?.thread_seq ?? goal.seq) : goal.seq;
    const row = viewport.current?.querySelector<HTMLElement>(`[data-seq="${seq ?? ''}"]`);
    if (row) toRow(row);
    else toEnd();
    if (goal === target) row?.focus({ preventScroll: true });
  }, [arrival.value]);

  timeline.following = atEnd.value;
  const seen = arrival.value && atEnd.value && attentive.value ? shown.at(-1) : undefined;
  useEffect(() => {
    if (seen) unread.markRead(seen);
  }, [seen?.id, unread.states.get(threadId)]);

  return (
    <div class="history">
      <div
        class="scroll"
        ref={viewport}
        role="log"
        aria-label="Messages"
        aria-live={atEnd.value ? 'polite' : 'off'}
        tabIndex={0}
        onKeyDown={moveBetweenRows}
      >
        <div class="messages">
          {(!range || !!arrival.error) && <Pending of={arrival} />}
          {range &&
            (timeline.hasOlder ? <Edge key={`before ${range.first}`} load={() => timeline.loadOlder()} /> : intro)}
          {shown.map((message, i) => {
            const before = shown[i - 1];
            const newDay = before ? !sameDay(before.created_at, message.created_at) : !timeline.hasOlder;
            const firstUnread = message === oldestUnread && !!before;
            return (
              <Fragment key={message.id}>
                {newDay && <div class="divider">{formatDay(message.created_at)}</div>}
                {firstUnread && <div class="divider new">New</div>}
                <div
                  data-seq={message.thread_seq}
                  class={message.thread_seq === target?.seq ? 'slot target' : 'slot'}
                  tabIndex={-1}
                >
                  <MessageRow
                    message={message}
                    continued={!firstUnread && continues(before, message.author.id, Date.parse(message.created_at))}
                  />
                </div>
              </Fragment>
            );
          })}
          {range && timeline.hasNewer ? (
            <Edge key={`after ${range.last}`} load={() => timeline.loadNewer()} />
          ) : (
            pending.map((entry, i) => (
              <OutgoingRow
                key={entry.body.client_msg_id}
                entry={entry}
                continued={i > 0 || continues(shown.at(-1), myId.value, Date.now())}
              />
            ))
          )}
        </div>
      </div>
      {!atEnd.value && (
        <button class="button to-end" onClick={() => setGoal({})}>
          <ArrowDown /> {unread.states.get(threadId)?.unread_count ? 'New messages' : 'Jump to latest'}
        </button>
      )}
    </div>
  );
}

/** Loads the next page well before the reader reaches this end of the window. */
function Edge({ load }: { load: () => Promise<void> }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!element.current) return;
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && inBackground(load()), {
      root: element.current.closest('.scroll'),
      rootMargin: '600px',
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [live.value]);
  return (
    <div class="loading" ref={element}>
      <Spinner /> Loading messages
    </div>
  );
}

/** The arrow keys walk through the messages, and Tab then reaches the actions of the chosen one. */
function moveBetweenRows(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const { target, currentTarget: list } = event;
  if (
    !step ||
    !(target instanceof HTMLElement) ||
    !(list instanceof HTMLElement) ||
    target.matches('input, textarea, pre, video')
  )
    return;
  event.preventDefault();
  const rows = [...list.querySelectorAll<HTMLElement>('[data-seq]')];
  const current = rows.findIndex((row) => row.contains(target));
  const lastVisible = rows.findLast((row) => row.offsetTop < list.scrollTop + list.clientHeight);
  (current < 0 ? lastVisible : rows[current + step])?.focus();
}
