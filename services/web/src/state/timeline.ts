import { batch, signal } from '@preact/signals';
import { call, type Api } from '../api/client';
import type { Message, Thread } from '../api/types';
import type { Messages } from './messages';

/** The messages that one request loads. */
export const pageSize = 50;
/** Most messages in the document at once, so that a long history costs no more than a short one. */
const windowSize = 200;
/** Threads kept in memory, which open without a request. */
const keptTimelines = 30;

interface Dependencies {
  api: Api;
  messages: Messages;
  /** Takes the threads that hang under the messages of a page. */
  putThread: (thread: Thread) => void;
  /** How far a thread is known to go. A page without messages does not tell. */
  lastSeqOf: (threadId: string) => number;
}

type Position = { before_seq?: number; after_seq?: number; around_seq?: number; limit?: number };

/** A window on a thread. `thread_seq` has no gaps, so two numbers describe it and a missed message shows as a hole. */
export class Timeline {
  /** Absent until the first page has loaded. In an empty thread `last` is below `first`. */
  readonly window = signal<{ first: number; last: number }>();
  /** No message before this `thread_seq` is kept any longer. It is above `newest` when none is left. */
  readonly oldest = signal(1);
  /** The highest `thread_seq` that is known to have been given. */
  readonly newest = signal(0);
  /** Whether the reader is at the end, so that new messages may push old ones out of the window. */
  following = true;
  private readonly ids = new Map<number, string>();
  private jumps = 0;

  constructor(
    readonly threadId: string,
    private readonly dependencies: Dependencies,
  ) {}

  messageIds(): string[] {
    const { first, last } = this.window.value ?? { first: 1, last: 0 };
    return Array.from({ length: last - first + 1 }, (_, i) => this.ids.get(first + i)).filter((id) => id !== undefined);
  }

  get hasOlder(): boolean {
    return (this.window.value?.first ?? 1) > this.oldest.value;
  }

  get hasNewer(): boolean {
    return !!this.window.value && this.window.value.last < this.newest.value;
  }

  /** Shows the newest messages, or those around `seq`. */
  async jump(seq?: number): Promise<void> {
    const shown = this.window.peek();
    const jump = ++this.jumps;
    if (shown && (seq ? shown.first <= seq && seq <= shown.last : !this.hasNewer)) return;
    await this.load({ around_seq: seq }, (first, last) => {
      if (jump === this.jumps) this.show(first, last);
    });
  }

  async loadOlder(): Promise<void> {
    const from = this.window.peek()?.first;
    await this.load({ before_seq: from }, (first) => {
      const shown = this.window.peek();
      if (shown && shown.first === from) this.show(first, Math.min(shown.last, first + windowSize - 1));
    });
  }

  async loadNewer(): Promise<void> {
    const from = this.window.peek()?.last;
    await this.load({ after_seq: from }, (_, last) => {
      const shown = this.window.peek();
      if (shown && shown.last === from) this.show(Math.max(shown.first, last - windowSize + 1), last);
    });
  }

  /**
   * Loads the window again: in its place with what has come after it, or at the end. If the reader moves meanwhile,
   * that holds.
   */
  async reload(atEnd = false): Promise<void> {
    const shown = this.window.peek();
    if (!shown) return;
    await this.load({ after_seq: atEnd ? undefined : shown.first - 1, limit: windowSize }, (first, last) => {
      if (atEnd ? this.following : this.window.peek()?.first === shown.first) this.show(first, last);
    });
  }

  /** Shows messages that were kept from an earlier page. */
  restore(items: Message[], oldest: number, newest: number): void {
    for (const message of items) {
      this.ids.set(message.thread_seq, message.id);
      this.dependencies.messages.put(message);
    }
    this.oldest.value = oldest;
    this.newest.value = newest;
    this.show(items[0]?.thread_seq ?? 1, items.at(-1)?.thread_seq ?? 0);
  }

  /** Takes a new message, and shows it if it continues the window and there is room. */
  append(message: Message): void {
    const seq = message.thread_seq;
    const shown = this.window.peek();
    batch(() => {
      this.newest.value = Math.max(this.newest.peek(), seq);
      if (!shown || seq !== shown.last + 1 || (!this.following && seq - shown.first >= windowSize)) return;
      this.ids.set(seq, message.id);
      this.dependencies.messages.put(message);
      this.show(Math.max(shown.first, seq - windowSize + 1), seq);
    });
  }

  /** Lets go of the messages before `seq`, which the server no longer keeps. The others stay in their places. */
  expire(seq: number): void {
    if (seq <= this.oldest.peek()) return;
    const shown = this.window.peek();
    batch(() => {
      this.oldest.value = seq;
      // A page tells only that one more message follows. If that goes too, the rest must not be taken for gone.
      const end = this.hasNewer ? this.dependencies.lastSeqOf(this.threadId) : 0;
      this.newest.value = Math.max(this.newest.peek(), seq - 1, end);
      if (shown) this.show(shown.first, shown.last);
    });
  }

  private async load(position: Position, place: (first: number, last: number) => void): Promise<void> {
    const { api, messages, putThread, lastSeqOf } = this.dependencies;
    const known = Math.max(this.newest.peek(), lastSeqOf(this.threadId));
    const params = { path: { thread_id: this.threadId }, query: { limit: pageSize, ...position } };
    await messages.journal.fetch(
      () => call(api.GET('/threads/{thread_id}/messages', { params })),
      (page) => {
        const first = page.items[0]?.thread_seq;
        if (first && !page.has_more_before) this.expire(first);
        // Messages leave from the front, so if some that were there are missing, then so are all before them.
        if (!first && (position.after_seq ?? 0) < known) this.expire(position.before_seq ?? known + 1);
        for (const message of page.items) {
          if (message.thread_seq < this.oldest.peek()) continue;
          this.ids.set(message.thread_seq, message.id);
          messages.put({ my_reactions: [], ...message });
        }
        page.threads?.forEach(putThread);
        const last = page.items.at(-1)?.thread_seq ?? position.after_seq ?? 0;
        this.newest.value = Math.max(this.newest.peek(), last + Number(page.has_more_after));
        place(first ?? this.oldest.peek(), last);
      },
    );
  }

  private show(from: number, to: number): void {
    const first = Math.max(from, this.oldest.peek());
    const last = Math.max(to, first - 1);
    for (const [seq, id] of this.ids) {
      if (seq >= first && seq <= last) continue;
      this.ids.delete(seq);
      this.dependencies.messages.set(id, undefined);
    }
    this.window.value = { first, last };
  }
}

export type Timelines = ReturnType<typeof createTimelines>;

/** Makes the store of the timelines that were opened last. */
export function createTimelines(dependencies: Dependencies) {
  const { messages } = dependencies;
  /** In the order in which they were last opened. */
  const timelines = new Map<string, Timeline>();

  /** Counts the times that held messages were thrown away, after which views open their timeline again. */
  const resets = signal(0);

  function open(threadId: string): Timeline {
    const timeline = timelines.get(threadId) ?? new Timeline(threadId, dependencies);
    timelines.delete(threadId);
    timelines.set(threadId, timeline);
    for (const oldest of [...timelines.keys()].slice(0, -keptTimelines)) drop(oldest);
    return timeline;
  }

  const held = (threadId: string) => timelines.get(threadId);

  function drop(threadId: string): void {
    timelines.delete(threadId);
    messages.deleteWhere((message) => message.thread_id === threadId);
  }

  /** Throws away all messages, apart from those in the windows of the threads that are spared. */
  function dropAll(spared: string[] = []): void {
    for (const threadId of timelines.keys()) if (!spared.includes(threadId)) timelines.delete(threadId);
    const shown = new Set([...timelines.values()].flatMap((timeline) => timeline.messageIds()));
    messages.deleteWhere(({ id }) => !shown.has(id));
    resets.value++;
  }

  return { resets, open, held, drop, dropAll };
}
