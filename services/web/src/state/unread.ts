import { computed } from '@preact/signals';
import { api, call, inBackground } from '../api/client';
import type { Message, ReadState } from '../api/types';
import { channels, isMainThread, loadThread, me } from './directory';
import { loadMessage } from './messages';
import { Table } from './table';

const reportAfterMs = 400;

export const readStates = new Table<ReadState>();

/** Whether a thread is one's own: one started it, wrote its parent, has opened it or was mentioned in it. */
const own = new Table<boolean>();

export const isOwnThread = (state: ReadState) =>
  !isMainThread(state) && (state.last_read_seq > 0 || state.mention_count > 0 || !!own.get(state.thread_id));

export const mentionsMe = (message: Message) => message.mention_ids.includes(me().id);

export async function loadReadState(thread_id: string): Promise<ReadState> {
  const state = await call(api.GET('/threads/{thread_id}/read-state', { params: { path: { thread_id } } }));
  readStates.set(thread_id, state);
  return state;
}

/** Counts a new message, unless the read state already covers it, and returns that state. */
export async function countMessage(message: Message): Promise<ReadState> {
  const { thread_id, thread_seq } = message;
  const held = readStates.peek(thread_id) ?? (await loadReadState(thread_id));
  if (thread_seq <= held.last_seq) return held;
  const unread = message.author.id !== me().id && !message.deleted_at && thread_seq > held.last_read_seq;
  const state = {
    ...held,
    last_seq: thread_seq,
    unread_count: held.unread_count + Number(unread),
    mention_count: held.mention_count + Number(unread && mentionsMe(message)),
  };
  readStates.set(thread_id, state);
  return state;
}

/** Finds out once whether one started a thread or wrote its parent. */
export async function learnOwnership(state: ReadState): Promise<void> {
  if (isMainThread(state) || isOwnThread(state) || own.peek(state.thread_id) !== undefined) return;
  own.set(state.thread_id, false);
  const { created_by, parent_message_id: parent } = await loadThread(state.thread_id);
  own.set(state.thread_id, created_by === me().id || (!!parent && (await loadMessage(parent)).author.id === me().id));
}

const reports = new Map<string, number>();

/** Clears a thread's badge at once, and tells the server when reading pauses. */
export function markRead(thread_id: string, seq: number): void {
  if (seq <= (readStates.peek(thread_id)?.last_read_seq ?? 0)) return;
  readStates.update(thread_id, (state) => ({ ...state, last_read_seq: seq, unread_count: 0, mention_count: 0 }));
  if (!reports.has(thread_id)) {
    setTimeout(() => {
      const body = { last_read_seq: reports.get(thread_id) ?? seq };
      reports.delete(thread_id);
      inBackground(
        call(api.PUT('/threads/{thread_id}/read-state', { params: { path: { thread_id } }, body, keepalive: true })),
      );
    }, reportAfterMs);
  }
  reports.set(thread_id, seq);
}

/** By channel: whether it has news, and how many messages are meant for oneself. */
export const badges = computed(() => {
  const byChannel = new Map<string, { unread: boolean; count: number }>();
  for (const state of readStates.values()) {
    const kind = channels.get(state.channel_id)?.kind;
    if (!kind || !state.unread_count) continue;
    const badge = byChannel.get(state.channel_id) ?? { unread: false, count: 0 };
    badge.unread ||= kind !== 'text' || isMainThread(state) || isOwnThread(state);
    badge.count += kind === 'dm' ? state.unread_count : state.mention_count;
    byChannel.set(state.channel_id, badge);
  }
  return byChannel;
});

export const unreadThreads = computed(() =>
  readStates.values().filter((state) => state.unread_count > 0 && isOwnThread(state)),
);
