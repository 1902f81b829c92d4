import { computed, type ReadonlySignal } from '@preact/signals';
import { call, isTransient, type Api } from '../api/client';
import type { Channel, Message, ReadState, Thread } from '../api/types';
import { Table } from './table';

/** How long reading goes unreported. Whatever else is read in that time shares the request. */
export const reportAfterMs = 5000;

const readUpTo = (state: ReadState, seq: number) => ({
  ...state,
  last_read_seq: seq,
  unread_count: 0,
  mention_count: 0,
});

interface Dependencies {
  api: Api;
  signedOut: ReadonlySignal<boolean>;
  myId: () => string;
  channels: Pick<Table<Channel>, 'get'>;
  loadThread: (id: string) => Promise<Thread>;
  loadMessage: (id: string) => Promise<Message>;
}

/** Makes the store of how far the person has read, and of the badges that follow from it. */
export function createUnread({ api, signedOut, myId, channels, loadThread, loadMessage }: Dependencies) {
  const states = new Table<ReadState>();

  /** Whether a thread is one's own: one started it, wrote its parent, has opened it or was mentioned in it. */
  const own = new Table<boolean>();

  /** By thread, how far one has read here, until the server is known to have it. */
  const unconfirmed = new Map<string, number>();
  /** The threads of the next report. */
  const due = new Set<string>();
  let timer: ReturnType<typeof setTimeout> | undefined;

  const isMainThread = (state: ReadState) => channels.get(state.channel_id)?.main_thread_id === state.thread_id;

  const isOwnThread = (state: ReadState) =>
    !isMainThread(state) && (state.last_read_seq > 0 || state.mention_count > 0 || !!own.get(state.thread_id));

  const mentionsMe = (message: Message) => message.mention_ids.includes(myId());

  /** Keeps a state from the server, without bringing back a badge for what has been read here since. */
  function put(state: ReadState): ReadState {
    const { thread_id } = state;
    const readHere = unconfirmed.get(thread_id) ?? 0;
    let kept = state;
    if (readHere <= state.last_read_seq) unconfirmed.delete(thread_id);
    else if (readHere >= state.last_seq) kept = readUpTo(state, readHere);
    // The server's counts mix read and unread messages. Those held go on with the events of the newer messages.
    else kept = states.peek(thread_id) ?? state;
    states.set(thread_id, kept);
    return kept;
  }

  const load = async (thread_id: string) =>
    put(await call(api.GET('/threads/{thread_id}/read-state', { params: { path: { thread_id } } })));

  /** Takes the state of an event. Its counts are of no use if they cover fewer messages than those held. */
  async function receive(state: ReadState): Promise<void> {
    const held = states.peek(state.thread_id);
    if (!held || state.last_seq >= held.last_seq) put(state);
    else if (state.last_read_seq > held.last_read_seq || !isOwnReport(state, held)) await load(state.thread_id);
  }

  /** Whether a state that is not ahead of the one held only repeats what this page has reported. */
  const isOwnReport = (state: ReadState, held: ReadState) =>
    state.last_read_seq === held.last_read_seq || unconfirmed.has(state.thread_id);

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
  async function loadOwnership(state: ReadState): Promise<void> {
    if (isMainThread(state) || isOwnThread(state) || own.peek(state.thread_id) !== undefined) return;
    own.set(state.thread_id, false);
    const { created_by, parent_message_id: parent } = await loadThread(state.thread_id);
    own.set(state.thread_id, created_by === myId() || (!!parent && (await loadMessage(parent)).author.id === myId()));
  }

  /** Clears a thread's badge at once, because its newest message has been seen, and tells the server a little later. */
  function markRead({ thread_id, thread_seq: seq, author }: Message): void {
    const held = states.peek(thread_id);
    if (seq <= Math.max(held?.last_read_seq ?? 0, unconfirmed.get(thread_id) ?? 0)) return;
    // The counts leave out one's own messages, so the server need not hear that one has read them.
    if (author.id === myId() && held?.last_read_seq && !held.unread_count) return;
    unconfirmed.set(thread_id, seq);
    states.update(thread_id, (state) => readUpTo(state, seq));
    reportLater(thread_id);
  }

  function reportLater(threadId: string): void {
    due.add(threadId);
    timer ??= setTimeout(report, reportAfterMs);
  }

  /** Tells the server now of all that was read since the last report. */
  function report(): void {
    clearTimeout(timer);
    timer = undefined;
    for (const threadId of due) void reportThread(threadId);
    due.clear();
  }

  async function reportThread(thread_id: string): Promise<void> {
    const last_read_seq = unconfirmed.get(thread_id);
    if (last_read_seq === undefined) return;
    try {
      const params = { path: { thread_id } };
      await call(api.PUT('/threads/{thread_id}/read-state', { params, body: { last_read_seq }, keepalive: true }));
    } catch (error) {
      if (isTransient(error) && !signedOut.value) {
        reportLater(thread_id);
        return;
      }
    }
    if (unconfirmed.get(thread_id) === last_read_seq) unconfirmed.delete(thread_id);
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

  return {
    states,
    badges,
    ownThreads,
    isOwnThread,
    mentionsMe,
    put,
    load,
    receive,
    countMessage,
    loadOwnership,
    markRead,
    report,
  };
}
