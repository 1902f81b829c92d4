import type { TypingPayload } from '../api/types';
import { displayName, myId } from './directory';
import { Table } from './table';

/** How often typing is announced. Each notice goes to every watcher, so they are most of the frames of a message. */
export const typingIntervalMs = 5000;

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
