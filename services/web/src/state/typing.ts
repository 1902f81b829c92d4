import type { TypingPayload } from '../api/types';
import { displayName, myId } from './directory';
import { Table } from './table';

/** How often typing is announced. Each notice goes to every watcher, so they are most of the frames of a message. */
const typingIntervalMs = 5000;

/** The server drops a notice within `sync.typing_interval` of the socket's last. This is its default and a margin. */
const minGapMs = 2250;

/** A notice outlasts the interval, so that it does not flicker. */
const shownForMs = typingIntervalMs + 2000;

const typing = new Table<TypingPayload>();

export function startTyping(notice: TypingPayload): void {
  if (notice.user.id === myId.value) return;
  typing.set(notice.user.id, notice);
  setTimeout(() => typing.deleteWhere((held) => held === notice), shownForMs);
}

export const stopTyping = (userId: string) => typing.deleteWhere((notice) => notice.user.id === userId);

export const typingIn = (threadId: string) =>
  typing
    .values()
    .filter((notice) => notice.thread_id === threadId)
    .map((notice) => displayName(notice.user));

/** Makes what decides which keys of this page are announced. */
export function createTypingAnnouncer(announce: (threadId: string) => void) {
  let announcedAt = -Infinity;
  /** The thread in which the others still see the last notice. */
  let shownIn: string | undefined;

  function typed(threadId: string): void {
    if (Date.now() - announcedAt < (threadId === shownIn ? typingIntervalMs : minGapMs)) return;
    announcedAt = Date.now();
    shownIn = threadId;
    announce(threadId);
  }

  /** A message ends its author's notice, so the next key needs a new one. */
  function sent(): void {
    shownIn = undefined;
  }

  return { typed, sent };
}
