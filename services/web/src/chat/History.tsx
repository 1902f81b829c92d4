import { ArrowDown } from 'lucide-preact';
import { Fragment, type ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { inBackground, offlineSince } from '../api/client';
import { live } from '../api/gateway';
import type { Channel, Message } from '../api/types';
import { address, historyEntry, navigate } from '../router';
import { Removed } from '../retention/notes';
import { myId } from '../state/directory';
import { goesBack, isImported, isNotice } from '../state/messages';
import { messages, outbox, unread } from '../state/stores';
import type { Timeline } from '../state/timeline';
import { formatDay, sameDay } from '../ui/format';
import { NotKept, Pending, Spinner, useLoad } from '../ui/load';
import { MessageRow } from './MessageRow';
import { OutgoingRow } from './OutgoingRow';
import { UnreadBar } from './UnreadBar';
import { useNewLine, useReading } from './useReading';
import { useScrollAnchor } from './useScrollAnchor';

/** Messages of one author within this time share a heading. */
const groupWithinMs = 5 * 60_000;

/** What an automation or the server has posted shares its heading with nothing. */
const standsAlone = (message: Message) => message.kind === 'system' || !!message.automation || isNotice(message);

function continues(before: Message | undefined, authorId: string | undefined, at: number): boolean {
  if (!before || before.deleted_at || standsAlone(before) || before.author.id !== authorId) return false;
  return Math.abs(at - Date.parse(before.created_at)) < groupWithinMs && sameDay(at, before.created_at);
}

/** The line that says that time goes back stands above the day that it goes back to. */
const beginsDay = (before: Message, message: Message) =>
  !goesBack(message) && (goesBack(before) || !sameDay(before.created_at, message.created_at));

interface Props {
  channel: Channel;
  timeline: Timeline;
  /** The message to show. A new object jumps again. */
  target?: { seq: number };
  /** Stands above the first message. */
  intro: ComponentChildren;
}

/** Where to be: at a message, at the first unread one if there is any, or at the end. */
type Goal = { seq: number; offset?: number } | { to: 'unread' | 'end'; focus?: true };

/** By entry of the browser's history and thread, where the reader was last. */
const places = new Map<string, Goal>();

/** Loads the messages that a goal needs, and returns the `thread_seq` to show, or none for the end. */
async function reach(timeline: Timeline, goal: Goal): Promise<number | undefined> {
  const { threadId } = timeline;
  // A message that the offline copy lacks fails to load, and so is reached once the server answers.
  if (offlineSince.peek() && timeline.window.peek() && 'to' in goal) return amongKept(timeline, goal.to);
  const state = unread.states.peek(threadId) ?? (await unread.load(threadId));
  if ('seq' in goal) return timeline.jump(goal.seq).then(() => Math.max(goal.seq, timeline.oldest.peek()));
  if (goal.to === 'end' || !state.unread_count) return timeline.jump().then(() => undefined);
  await timeline.jump(state.last_read_seq + 1);
  // One's own and deleted messages may fill whole pages before the first unread one.
  for (;;) {
    const loaded = messagesOf(timeline);
    const first = firstNews(loaded, state.last_read_seq);
    if (first ?? !timeline.hasNewer) return first?.thread_seq;
    if (isImported(loaded.at(-1)))
      return reach(timeline, { seq: await (await import('../imports/page')).firstUnread(threadId) });
    unread.see(threadId, loaded, timeline.oldest.peek());
    await timeline.loadNewer();
  }
}

/** Comes as near to a goal as the messages of the offline copy allow. */
function amongKept(timeline: Timeline, to: 'end' | 'unread'): number | undefined {
  const state = unread.states.peek(timeline.threadId);
  if (to === 'end' || !state?.unread_count) return undefined;
  return firstNews(messagesOf(timeline), state.last_read_seq)?.thread_seq;
}

const firstNews = (loaded: Message[], afterSeq: number) =>
  loaded.find((message) => message.thread_seq > afterSeq && unread.isNews(message));

const messagesOf = (timeline: Timeline) => timeline.messageIds().flatMap((id) => messages.get(id) ?? []);

/** The messages of a thread: a window that slides as one scrolls. It opens at the first unread one. */
export function History({ channel, timeline, target, intro }: Props) {
  const { threadId } = timeline;
  const placeKey = useMemo(() => `${historyEntry() ?? ''} ${threadId}`, [address.value]);
  const asked = useMemo(() => places.get(placeKey) ?? target, [target]);
  const [goal, setGoal] = useState<Goal>(asked ?? { to: 'unread' });
  const arrival = useLoad(async () => ({ seq: await reach(timeline, goal) }), [goal]);
  /** The goal that the view has been scrolled to. What it shows before that is not seen by anyone. */
  const reached = useRef<Goal>(undefined);
  const shown = messagesOf(timeline);
  const range = timeline.window.value;
  const reading = useReading(timeline, shown);
  const { viewport, atEnd, rowAt, toEnd, toRow } = useScrollAnchor({
    endIsLoaded: () => !timeline.hasNewer,
    keepInView: reading.firstFresh,
    onView(view, place) {
      if (reached.current !== goal) return;
      // Whoever leaves at the end comes back to what has arrived since.
      places.set(placeKey, place ?? { to: 'unread' });
      reading.look(view);
    },
  });
  const newAfter = useNewLine(threadId, !!arrival.value && atEnd.value);
  const lastSent = outbox.lastSent.value;
  const sentBefore = useRef(lastSent);

  const stored = new Set(shown.map((message) => message.author.id === myId.value && message.client_msg_id));
  const pending = outbox.entries.value.filter(
    (entry) => entry.threadId === threadId && !stored.has(entry.body.client_msg_id),
  );
  const oldest = timeline.oldest.value;
  const oldestUnread =
    newAfter !== undefined && range && range.first <= Math.max(newAfter + 1, oldest)
      ? firstNews(shown, newAfter)
      : undefined;

  /** Leaves the message that the address names, so that a reload does not return to it. */
  function goTo(to: Goal): void {
    if (target) navigate(address.value.pathname, 'replace');
    setGoal(to);
  }

  useLayoutEffect(() => asked && setGoal(asked), [asked]);
  useLayoutEffect(() => {
    if (lastSent !== sentBefore.current && pending.some((entry) => entry.body.client_msg_id === lastSent))
      goTo({ to: 'end' });
  }, [lastSent]);
  useLayoutEffect(() => {
    if (atEnd.value) reading.skipTo(range?.last ?? 0);
  }, [atEnd.value]);
  useLayoutEffect(() => {
    if (!arrival.value) return;
    const row = rowAt(arrival.value.seq);
    reached.current = goal;
    reading.skipTo(row ? Number(row.dataset.seq) - 1 : (range?.last ?? 0));
    if (row) toRow(row, 'seq' in goal ? goal.offset : undefined);
    else toEnd();
    if (goal === target || 'focus' in goal) (row ?? viewport.current)?.focus({ preventScroll: true });
  }, [arrival.value]);

  timeline.following = atEnd.value;

  // Without a key it would be taken for the list of rows, which would then be made anew and lose the reader's place.
  const start = (
    <Fragment key="start">
      {(oldest === 1 || threadId !== channel.main_thread_id) && intro}
      {oldest > 1 && (
        <Removed channel={channel}>
          {target && target.seq < oldest
            ? 'The message that you are looking for is no longer kept.'
            : 'Older messages were removed.'}
        </Removed>
      )}
    </Fragment>
  );

  return (
    <div class="history">
      {arrival.value && (
        <UnreadBar
          threadId={threadId}
          atEnd={atEnd.value}
          onJump={() => goTo({ to: 'unread', focus: true })}
          onMarked={() => viewport.current?.focus()}
        />
      )}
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
          {!range && offlineSince.value ? (
            <NotKept>This conversation is not kept on this device, so its messages need a connection.</NotKept>
          ) : (
            (!range || !!arrival.error) && <Pending of={arrival} />
          )}
          {range &&
            (timeline.hasOlder ? <Edge key={`before ${range.first}`} load={() => timeline.loadOlder()} /> : start)}
          {shown.map((message, i) => {
            const before = shown[i - 1];
            const newDay = before ? beginsDay(before, message) : !timeline.hasOlder;
            const firstUnread = message === oldestUnread;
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
                    continued={
                      !firstUnread &&
                      !standsAlone(message) &&
                      continues(before, message.author.id, Date.parse(message.created_at))
                    }
                  />
                </div>
              </Fragment>
            );
          })}
          {range && timeline.hasNewer && <Edge key={`after ${range.last}`} load={() => timeline.loadNewer()} />}
          {(!timeline.hasNewer || !!offlineSince.value) &&
            pending.map((entry, i) => (
              <OutgoingRow
                key={entry.body.client_msg_id}
                entry={entry}
                continued={i > 0 || continues(shown.at(-1), myId.value, Date.now())}
              />
            ))}
        </div>
      </div>
      {!atEnd.value && (
        <button class="button to-end" onClick={() => goTo({ to: 'end' })}>
          <ArrowDown /> Jump to latest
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
  }, [live.value, offlineSince.value]);
  if (offlineSince.value) return <NotKept>More messages need a connection.</NotKept>;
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
