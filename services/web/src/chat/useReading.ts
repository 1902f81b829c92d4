import { computed } from '@preact/signals';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { live } from '../api/gateway';
import type { Message } from '../api/types';
import { unread } from '../state/stores';
import type { Timeline } from '../state/timeline';
import { attentive, drawerOpen } from '../state/view';
import { dialogOpen } from '../ui/Dialog';

/** A message that has just arrived stays in view at least this long, however many follow it. */
const freshMs = 1000;
/** Positions are rounded to whole pixels. */
const roundingPx = 2;

/** Whether somebody looks at the conversation. */
export const looking = computed(() => attentive.value && !drawerOpen.value && !dialogOpen.value);

/** Whether somebody sees messages arrive one by one. After a lost connection they come all at once. */
const watching = computed(() => looking.value && live.value);

/** Tells the store of unread messages which of a thread's loaded messages have been on the screen. */
export function useReading({ threadId, oldest }: Timeline, shown: Message[]) {
  // A message is seen once its top and its bottom have been in view, which for a tall one is not at the same time.
  const edges = useMemo(() => ({ tops: new Set<number>(), bottoms: new Set<number>() }), []);
  /** The messages after this one arrived a moment ago, or while nobody was watching. */
  const freshAfter = useRef(Infinity);
  const newest = shown.at(-1)?.thread_seq ?? 0;
  const isLooking = looking.value;

  function ageLater(): void {
    if (watching.peek()) setTimeout(() => (freshAfter.current = Math.max(freshAfter.current, newest)), freshMs);
  }
  useLayoutEffect(ageLater, [newest, watching.value]);

  function look(view: HTMLElement): void {
    const readUpTo = unread.states.peek(threadId)?.last_read_seq ?? 0;
    const inView = (y: number) =>
      y >= view.scrollTop - roundingPx && y <= view.scrollTop + view.clientHeight + roundingPx;
    for (const row of isLooking ? view.querySelectorAll<HTMLElement>('[data-seq]') : []) {
      const seq = Number(row.dataset.seq);
      if (seq <= readUpTo) continue;
      if (inView(row.offsetTop)) edges.tops.add(seq);
      if (inView(row.offsetTop + row.offsetHeight)) edges.bottoms.add(seq);
    }
    const wasSeen = ({ thread_seq }: Message) => edges.tops.has(thread_seq) && edges.bottoms.has(thread_seq);
    unread.see(
      threadId,
      shown.filter((message) => wasSeen(message) || !unread.isNews(message)),
      oldest.peek(),
    );
  }

  return {
    look,
    /** The first message that the reader has had no chance to see, and that must not be scrolled past. */
    firstFresh: () =>
      shown.find((message) => message.thread_seq > freshAfter.current && unread.isNews(message))?.thread_seq,
    /** Notes that the reader has chosen to be past a message. */
    skipTo(seq: number) {
      freshAfter.current = seq;
      ageLater();
    },
  };
}

/**
 * Returns the position after which the New line stands. It stays while one reads on, and moves when messages gather
 * again that one does not see arrive.
 */
export function useNewLine(threadId: string, following: boolean): number | undefined {
  const line = useRef<{ after?: number; caughtUp: boolean }>({ caughtUp: true }).current;
  const state = unread.states.get(threadId);
  const seenArriving = watching.value && following;
  if (!state?.unread_count) line.caughtUp ||= watching.value;
  else if (unread.keptUnread.get(threadId) ?? (line.caughtUp && !seenArriving)) {
    line.after = state.last_read_seq;
    line.caughtUp = false;
  }
  return line.after;
}
