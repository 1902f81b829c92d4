// The server keeps one position for each thread: everything up to it is read. So the position moves only over
// messages that have all been on the screen, and stops before the first that has not. Sending, following a link or
// jumping to the end therefore reads nothing that lies above. A position is shown at once, stored in the browser, and
// reported a little later together with the `unread_marks` that it knew, by which the server ignores reading from
// before a "Mark as unread".
import type { ReadonlySignal } from '@preact/signals';
import { call, isTransient, type Api } from '../api/client';
import type { Message, ReadState } from '../api/types';
import { createBadges, type BadgeSources } from './badges';
import { isTrigger } from './messages';
import { marksOf, movedTo, stillUnreported, type Unreported } from './readPosition';
import type { KeyValueStore } from './stored';
import { Table } from './table';

/** How long reading goes unreported. Whatever else is read in that time shares the request. */
export const reportAfterMs = 5000;

interface Dependencies extends BadgeSources {
  api: Api;
  signedOut: ReadonlySignal<boolean>;
  myId: () => string;
  /** By thread. It has to write at once, because a closing page cannot wait. */
  storage: KeyValueStore<Unreported>;
}

/** What has been seen of a thread since it was opened. */
interface Visit {
  /** Nothing up to here remains to be seen, although the position may lie before it. */
  upTo: number;
  /** By `thread_seq`, the seen messages that come after one that is not. */
  ahead: Map<number, Message>;
}

export type Unread = ReturnType<typeof createUnread>;

/** Makes the store of how far the person has read, and of the badges that follow from it. */
export function createUnread({ api, signedOut, myId, storage, ...sources }: Dependencies) {
  const states = new Table<ReadState>();
  /** The open threads that were marked as unread. Looking at them reads nothing until they are opened again. */
  const keptUnread = new Table<true>();
  const visits = new Map<string, Visit>();
  const unreported = new Map<string, Unreported>();
  /** A thread has one report under way at most, so that a mark and the reading after it arrive in order. */
  const reporting = new Set<string>();
  let timer: ReturnType<typeof setTimeout> | undefined;

  const mentionsMe = (message: Message) => message.mention_ids.includes(myId());

  /** Whether a message counts as unread until it has been seen. */
  const isNews = (message: Message) =>
    (message.author.id !== myId() || isTrigger(message)) && !message.deleted_at && !message.quiet;

  function setUnreported(threadId: string, own: Unreported | undefined): void {
    const before = JSON.stringify(unreported.get(threadId));
    if (before === JSON.stringify(own)) return;
    if (own) unreported.set(threadId, own);
    else unreported.delete(threadId);
    try {
      // Another tab may have stored something since, which that tab has yet to report.
      const stored = storage.get(threadId);
      const readFurther = !!own && own.backTo === undefined && stored?.marks === own.marks && stored.seq > own.seq;
      if (own && !readFurther) storage.set(threadId, own);
      else if (!own && JSON.stringify(stored) === before) storage.delete(threadId);
    } catch {
      // With a full storage, this page still reports what it holds in memory.
    }
  }

  /** Keeps a state from the server, without undoing what has been read or marked here since. */
  function put(state: ReadState): ReadState {
    const { thread_id } = state;
    const held = states.peek(thread_id);
    const before = unreported.get(thread_id);
    const own = before && stillUnreported(before, state);
    setUnreported(thread_id, own);
    const markedElsewhere = held && marksOf(state) > marksOf(held) && !own && state.last_read_seq < held.last_read_seq;
    if (markedElsewhere) keepUnread(thread_id);
    let kept = own ? movedTo(state, own.seq) : state;
    // The server's counts mix read and unread messages. Those held go on with the events of the newer messages.
    if (own && held && own.seq < state.last_seq) kept = withCountsOf(held, state);
    states.set(thread_id, kept);
    return kept;
  }

  async function load(thread_id: string): Promise<ReadState> {
    const before = states.peek(thread_id);
    const state = await call(api.GET('/threads/{thread_id}/read-state', { params: { path: { thread_id } } }));
    const held = states.peek(thread_id);
    const overtaken = held && held !== before && (state.last_seq < held.last_seq || isOutdated(state, held));
    return overtaken ? load(thread_id) : put(state);
  }

  /** Whether the server has changed a position since it gave out `state`. */
  const isOutdated = (state: ReadState, held: ReadState) =>
    marksOf(state) === marksOf(held)
      ? state.last_read_seq < held.last_read_seq && !unreported.has(state.thread_id)
      : marksOf(state) < marksOf(held);

  /** Takes the state of an event. Its counts are of no use if they cover fewer messages than those held. */
  async function receive(state: ReadState): Promise<void> {
    const held = states.peek(state.thread_id);
    if (held && isOutdated(state, held)) states.set(state.thread_id, { ...held, following: state.following });
    else if (!held || state.last_seq >= held.last_seq) put(state);
    else if (agrees(state, held)) put(withCountsOf(held, state));
    else await load(state.thread_id);
  }

  /** Whether a state that lacks the newest messages only confirms that all before them is read. */
  const agrees = (state: ReadState, held: ReadState) =>
    state.last_read_seq === held.last_read_seq && !state.unread_count;

  /** Counts a new message, unless the read state already covers it, and returns that state. */
  async function countMessage(message: Message): Promise<ReadState> {
    const { thread_id, thread_seq } = message;
    const held = states.peek(thread_id) ?? (await load(thread_id));
    if (thread_seq <= held.last_seq) return held;
    const counts = isNews(message) && thread_seq > held.last_read_seq;
    const state = {
      ...held,
      last_seq: thread_seq,
      unread_count: held.unread_count + Number(counts),
      mention_count: held.mention_count + Number(counts && mentionsMe(message)),
    };
    states.set(thread_id, state);
    return state;
  }

  /** Asks for the counts again if a change to a message may have altered them. */
  async function messageChanged(message: Message): Promise<void> {
    const { thread_id, thread_seq } = message;
    const held = states.peek(thread_id);
    if (held && thread_seq <= held.last_read_seq) return;
    if (isTrigger(message) && isNews(message)) {
      // It has been quiet until now, so a visit may have passed it without reading it. A new state makes the view look again.
      await load(thread_id);
      const visit = visits.get(thread_id);
      if (visit) visit.upTo = Math.min(visit.upTo, thread_seq - 1);
      states.update(thread_id, (state) => ({ ...state }));
    } else if (held && (message.deleted_at ?? (message.edited_at && (mentionsMe(message) || held.mention_count)))) {
      await load(thread_id);
    } else if (held && message.kind === 'run') {
      await load(thread_id); // the anchor of a direct run stops being quiet when the run fails
    }
  }

  /** Asks for the counts again if they may include messages before `oldest`, which are no longer kept. */
  async function messagesExpired(threadId: string, oldest: number): Promise<void> {
    const held = states.peek(threadId);
    if (held?.unread_count && held.last_read_seq < oldest - 1) await load(threadId);
  }

  /**
   * Takes messages of an open thread that are on the screen of an attentive window, or that need no reading. Those
   * before `oldest` are no longer kept, and so cannot be waited for.
   */
  function see(threadId: string, seen: Message[], oldest = 1): void {
    const held = states.peek(threadId);
    if (!held || keptUnread.peek(threadId)) return;
    const visit = visits.get(threadId) ?? { upTo: 0, ahead: new Map<number, Message>() };
    visits.set(threadId, visit);
    // A count that this page has lowered may have begun at the server's limit, and so does not prove that all is read.
    const allRead = !held.unread_count && !unreported.has(threadId);
    visit.upTo = Math.max(visit.upTo, held.last_read_seq, oldest - 1, allRead ? held.last_seq : 0);
    for (const message of seen) if (message.thread_seq > visit.upTo) visit.ahead.set(message.thread_seq, message);

    const news: Message[] = [];
    for (let next; (next = visit.ahead.get(visit.upTo + 1)); visit.ahead.delete(++visit.upTo)) {
      if (isNews(next)) news.push(next);
    }
    // The counts leave out one's own messages, so the server need not hear that one has read only those.
    if (!news.length) return;
    const counted = news.filter((message) => message.thread_seq <= held.last_seq);
    move(movedTo(held, visit.upTo, { news: counted.length, mentions: counted.filter(mentionsMe).length }));
    reportLater();
  }

  /** Ends the visit of a thread that is no longer shown. */
  function leave(threadId: string): void {
    visits.delete(threadId);
    keptUnread.set(threadId, undefined);
  }

  function keepUnread(threadId: string): void {
    if (visits.delete(threadId)) keptUnread.set(threadId, true);
  }

  /** Marks all of a thread as read, whether or not it was seen. */
  function markRead(threadId: string): void {
    const held = states.peek(threadId);
    keptUnread.set(threadId, undefined);
    if (!held?.unread_count) return;
    move(movedTo(held, held.last_seq));
    report();
  }

  /** Marks a message and all after it as unread. What is unread before it stays so. */
  function markUnread(threadId: string, seq: number): void {
    const held = states.peek(threadId);
    if (!held) return;
    const backTo = Math.min(seq - 1, held.last_read_seq);
    keepUnread(threadId);
    move(movedTo(held, backTo), backTo);
    report();
  }

  function move(state: ReadState, backTo = unreported.get(state.thread_id)?.backTo): void {
    setUnreported(state.thread_id, { seq: state.last_read_seq, marks: marksOf(state), backTo });
    states.set(state.thread_id, state);
  }

  /**
   * Takes up and reports what earlier pages have left. The states of the snapshot have to be there. Those of the
   * offline copy may have been moved by that very reading, and so do not prove that the server has it.
   */
  function resume(fromOfflineCopy = false): void {
    for (const [threadId, own] of [...storage.entries()]) {
      if (unreported.has(threadId)) continue;
      const state = states.peek(threadId);
      unreported.set(threadId, own);
      if (fromOfflineCopy && state?.last_read_seq === own.seq) continue;
      // The counts of the snapshot are for the server's position, so they must not be taken for those of this page.
      states.set(threadId, undefined);
      if (state) put(state);
    }
    report();
  }

  /** Drops all reading that the server does not have. After a restore, its positions may name other messages. */
  function forgetReading(): void {
    visits.clear();
    for (const threadId of [...unreported.keys()]) setUnreported(threadId, undefined);
  }

  /** Drops the reading that earlier pages have left unreported. */
  function forgetStoredReading(): void {
    for (const [threadId] of [...storage.entries()]) storage.delete(threadId);
  }

  function reportLater(): void {
    timer ??= setTimeout(report, reportAfterMs);
  }

  /** Tells the server now of all that it does not have. */
  function report(): void {
    clearTimeout(timer);
    timer = undefined;
    if (signedOut.value) return;
    for (const [threadId, own] of unreported) if (!reporting.has(threadId)) void reportThread(threadId, own);
  }

  async function reportThread(thread_id: string, sent: Unreported): Promise<void> {
    const { seq, marks, backTo } = sent;
    const position = backTo === undefined ? { last_read_seq: seq } : { last_read_seq: backTo, mark_unread: true };
    const request = {
      params: { path: { thread_id } },
      body: { ...position, unread_marks: marks },
      keepalive: true,
    };
    const settle = () => unreported.get(thread_id) === sent && setUnreported(thread_id, undefined);
    reporting.add(thread_id);
    try {
      const state = await call(api.PUT('/threads/{thread_id}/read-state', request));
      // Only events say whether one follows, because they alone come in order.
      await receive({ ...state, following: (states.peek(thread_id) ?? state).following });
      // If the answer has changed nothing, then repeating the report would not either.
      settle();
    } catch (error) {
      if (!isTransient(error)) settle();
    }
    reporting.delete(thread_id);
    if (unreported.has(thread_id)) reportLater();
  }

  return {
    states,
    keptUnread,
    ...createBadges(states, sources),
    mentionsMe,
    isNews,
    put,
    load,
    receive,
    countMessage,
    messageChanged,
    messagesExpired,
    see,
    leave,
    markRead,
    markUnread,
    resume,
    forgetReading,
    forgetStoredReading,
    report,
  };
}

/** Returns `state` with the position and the counts of `held`. */
function withCountsOf(held: ReadState, state: ReadState): ReadState {
  const { last_read_seq, last_seq, unread_count, mention_count } = held;
  return { ...state, last_read_seq, last_seq, unread_count, mention_count };
}
