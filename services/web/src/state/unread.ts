import { computed } from '@preact/signals';
import { call, inBackground, type Api } from '../api/client';
import type { Channel, Message, ReadState, Thread } from '../api/types';
import { Table } from './table';

const reportAfterMs = 400;

interface Dependencies {
  api: Api;
  myId: () => string;
  channels: Pick<Table<Channel>, 'get'>;
  loadThread: (id: string) => Promise<Thread>;
  loadMessage: (id: string) => Promise<Message>;
}

/** Makes the store of how far the person has read, and of the badges that follow from it. */
export function createUnread({ api, myId, channels, loadThread, loadMessage }: Dependencies) {
  const states = new Table<ReadState>();

  /** Whether a thread is one's own: one started it, wrote its parent, has opened it or was mentioned in it. */
  const own = new Table<boolean>();

  const isMainThread = (state: ReadState) => channels.get(state.channel_id)?.main_thread_id === state.thread_id;

  const isOwnThread = (state: ReadState) =>
    !isMainThread(state) && (state.last_read_seq > 0 || state.mention_count > 0 || !!own.get(state.thread_id));

  const mentionsMe = (message: Message) => message.mention_ids.includes(myId());

  async function load(thread_id: string): Promise<ReadState> {
    const state = await call(api.GET('/threads/{thread_id}/read-state', { params: { path: { thread_id } } }));
    states.set(thread_id, state);
    return state;
  }

  /** Counts a new message, unless the read state already covers it, and returns that state. */
  async function countMessage(message: Message): Promise<ReadState> {
    const { thread_id, thread_seq } = message;
    const held = states.peek(thread_id) ?? (await load(thread_id));
    if (thread_seq <= held.last_seq) return held;
    const isNews = message.author.id !== myId() && !message.deleted_at && thread_seq > held.last_read_seq;
    const state = {
      ...held,
      last_seq: thread_seq,
      unread_count: held.unread_count + Number(isNews),
      mention_count: held.mention_count + Number(isNews && mentionsMe(message)),
    };
    states.set(thread_id, state);
    return state;
  }

  /** Finds out once whether one started a thread or wrote its parent. */
  async function learnOwnership(state: ReadState): Promise<void> {
    if (isMainThread(state) || isOwnThread(state) || own.peek(state.thread_id) !== undefined) return;
    own.set(state.thread_id, false);
    const { created_by, parent_message_id: parent } = await loadThread(state.thread_id);
    own.set(state.thread_id, created_by === myId() || (!!parent && (await loadMessage(parent)).author.id === myId()));
  }

  const reports = new Map<string, number>();

  /** Clears a thread's badge at once, and tells the server when reading pauses. */
  function markRead(thread_id: string, seq: number): void {
    if (seq <= (states.peek(thread_id)?.last_read_seq ?? 0)) return;
    states.update(thread_id, (state) => ({ ...state, last_read_seq: seq, unread_count: 0, mention_count: 0 }));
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
  const badges = computed(() => {
    const byChannel = new Map<string, { unread: boolean; count: number }>();
    for (const state of states.values()) {
      const kind = channels.get(state.channel_id)?.kind;
      if (!kind || !state.unread_count) continue;
      const badge = byChannel.get(state.channel_id) ?? { unread: false, count: 0 };
      badge.unread ||= kind !== 'text' || isMainThread(state) || isOwnThread(state);
      badge.count += kind === 'dm' ? state.unread_count : state.mention_count;
      byChannel.set(state.channel_id, badge);
    }
    return byChannel;
  });

  /** The threads of one's own that have news. */
  const ownThreads = computed(() => states.values().filter((state) => state.unread_count > 0 && isOwnThread(state)));

  return { states, badges, ownThreads, isOwnThread, mentionsMe, load, countMessage, learnOwnership, markRead };
}
