import type { TypingPayload } from '../api/types';
import { displayName, myId } from './directory';
import { Table } from './table';

/** How often typing is announced. A notice is shown for twice as long, so that it does not flicker. */
export const typingIntervalMs = 3000;

const typing = new Table<TypingPayload>();

export function startTyping(notice: TypingPayload): void {
  if (notice.user.id === myId.value) return;
  typing.set(notice.user.id, notice);
  setTimeout(() => typing.deleteWhere((held) => held === notice), 2 * typingIntervalMs);
}

export const stopTyping = (userId: string) => typing.deleteWhere((notice) => notice.user.id === userId);

export const typingIn = (threadId: string) =>
  typing
    .values()
    .filter((notice) => notice.thread_id === threadId)
    .map((notice) => displayName(notice.user));
