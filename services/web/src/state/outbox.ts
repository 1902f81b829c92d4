import { batch, computed, effect, signal, type ReadonlySignal } from '@preact/signals';
import { v7 } from 'uuid';
import { ApiError, call, isTransient, timeout, type Api } from '../api/client';
import { explain } from '../api/problems';
import { fitsKeepalive } from '../api/keepalive';
import type { Message, MessageCreate, Thread } from '../api/types';
import type { Database } from './database';
import type { DraftContent } from './draftContent';
import type { Drafts } from './drafts';
import type { Hold } from './holds';
import { planOf } from './planned';
import type { Recording } from './recordings';
import type { Timelines } from './timeline';

/** A message that the server has not confirmed. Once it has gone out its body stays, so a repeat cannot double it. */
export interface Outgoing {
  /** With the id of a planned thread, the message opens that thread. */
  threadId: string;
  /** Among its files are the ids of uploads, until those have arrived. */
  body: MessageCreate;
  /** Of a forum post. */
  title?: string;
  tag_ids?: string[];
  /** Why the server refused it. It then waits for the person. */
  refusal?: string;
  /** The sound of a voice message. It is uploaded first, and the body gets its file before it goes out. */
  recording?: Recording;
  /** Gives a voice message its place in the order, because its `client_msg_id` dates from the start of the recording. */
  queued?: string;
  /** The person has agreed to send files whose location could not be removed. */
  locationAccepted?: boolean;
}

/** What the composer held of an entry. */
export const draftOf = ({ body, title, tag_ids }: Outgoing): DraftContent => ({
  content_md: body.content_md ?? '',
  attachments: body.attachment_file_ids ?? [],
  reply_to_message_id: body.reply_to_message_id,
  skip_agents: body.skip_agents,
  title,
  tag_ids,
});

/** A message on which the server itself keeps failing must not hold up all others. */
const maxServerFaults = 5;

interface Dependencies {
  api: Api;
  backOff: (failures: number) => Promise<void>;
  signedOut: ReadonlySignal<boolean>;
  database: Database;
  drafts: Drafts;
  timelines: Pick<Timelines, 'held'>;
  /** Reads signals, which change when the files of the entry do. */
  holdOf: (entry: Outgoing) => Hold | undefined;
  toast: (text: string) => void;
  recheckFile: (id: string) => void;
  putThread: (thread: Thread) => void;
  /** Fetches the id of the thread under a message, unless that cannot be read. */
  findThreadUnder: (messageId: string) => Promise<string | undefined>;
  uploadRecording: (recording: Recording) => Promise<string>;
  forgetRecording: (id: string) => void;
}

export type Outbox = ReturnType<typeof createOutbox>;

/** Makes the outbox, which keeps each message in the browser, and sends them in order until each is answered. */
export function createOutbox(dependencies: Dependencies) {
  const { api, backOff, signedOut, database, drafts, timelines, holdOf, toast, recheckFile } = dependencies;
  const { putThread, findThreadUnder, uploadRecording, forgetRecording } = dependencies;
  const storage = database.collection<Outgoing>('outbox');

  /** Oldest first. */
  const entries = computed(() => {
    const place = ({ queued, body }: Outgoing) => queued ?? body.client_msg_id;
    return [...storage.entries()].map(([, entry]) => entry).sort((a, b) => (place(a) < place(b) ? -1 : 1));
  });

  /** True while sending fails and is being repeated. */
  const delayed = signal(false);

  /** The `client_msg_id` of the last message that was written in this tab. */
  const lastSent = signal<string>();

  /** The last message of this tab once the server has it, if it has opened a thread. */
  const lastOpener = signal<Message>();

  /** A request that got no answer may have stored one of these all the same. */
  const calledOff = new Set<string>();

  /** Stores an entry, or a new state of it. */
  const enqueue = (entry: Outgoing) => storage.set(entry.body.client_msg_id, entry);

  /**
   * Moves a thread's draft into the outbox, in one change of the database. With a recording the text becomes its
   * caption. A voice message has no other files, so those follow in a message of their own.
   */
  function send(threadId: string, recording?: Recording): void {
    const { content_md, attachments } = drafts.get(threadId);
    if (!recording && !content_md.trim() && !attachments.length) return;
    database.atomically(() => {
      const { content, revisions } = drafts.take(threadId);
      const { reply_to_message_id, skip_agents, title, tag_ids } = content;
      const clearing = revisions.length ? { clear_draft: true, draft_revisions: revisions } : {};
      const text = { content_md, reply_to_message_id, skip_agents, ...clearing };
      const add = (body: MessageCreate, more?: Partial<Outgoing>) => {
        enqueue({ threadId, body, title: title?.trim() ? title.trim() : undefined, tag_ids, ...more });
        lastSent.value = body.client_msg_id;
      };
      if (recording) {
        const voice = { kind: 'voice', client_msg_id: recording.id, duration_ms: recording.durationMs } as const;
        add({ ...text, ...voice }, { recording, queued: v7() });
      }
      if (!recording || attachments.length)
        add({ ...(recording ? { skip_agents } : text), client_msg_id: v7(), attachment_file_ids: attachments });
    });
  }

  /** Sends a refused entry again. The file of a recording may have expired, so that is uploaded again too. */
  function retry(entry: Outgoing): void {
    const body = entry.recording ? { ...entry.body, attachment_file_ids: undefined } : entry.body;
    enqueue({ ...entry, body, refusal: undefined });
  }

  function remove(clientMsgId: string): void {
    if (storage.get(clientMsgId)?.recording) forgetRecording(clientMsgId);
    storage.delete(clientMsgId);
  }

  /** Calls an entry off. */
  function discard(clientMsgId: string): void {
    if (storage.get(clientMsgId)) calledOff.add(clientMsgId);
    remove(clientMsgId);
  }

  /** Calls an entry off and puts it back into its draft, in one change of the database. */
  function takeBack(clientMsgId: string): void {
    const entry = storage.get(clientMsgId);
    if (!entry) return;
    database.atomically(() => {
      drafts.prepend(entry.threadId, draftOf(entry));
      discard(clientMsgId);
    });
  }

  /** Changes the files of an entry that still waits. With fewer it is not what was sent, so it goes back to its draft. */
  function changeFiles(clientMsgId: string, change: (ids: string[]) => string[]): void {
    const entry = storage.get(clientMsgId);
    if (!entry) return;
    const before = entry.body.attachment_file_ids ?? [];
    const attachment_file_ids = change(before);
    database.atomically(() => {
      enqueue({ ...entry, body: { ...entry.body, attachment_file_ids } });
      if (attachment_file_ids.length < before.length) takeBack(clientMsgId);
    });
  }

  /** Changes an entry on the page's own account, unless it has been sent or called off meanwhile. */
  function amend(clientMsgId: string, change: (entry: Outgoing) => Partial<Outgoing>): void {
    const entry = storage.get(clientMsgId);
    if (entry) database.unlessChanged(() => enqueue({ ...entry, ...change(entry) }));
  }

  /** The entries that wait for the person, who may be elsewhere by now. */
  const stuck = computed(() => entries.value.filter((entry) => !!entry.refusal || holdOf(entry)?.for === 'decision'));

  /** The entries that are ready, but keep their place behind one whose files are on their way or being checked. */
  const behind = computed(() => {
    const heldThreads = new Set<string>();
    return entries.value.filter((entry) => {
      const hold = holdOf(entry);
      if (hold?.for === 'upload' || hold?.for === 'check') heldThreads.add(entry.threadId);
      return !entry.refusal && !hold && heldThreads.has(entry.threadId);
    });
  });

  /** The entry to send now. */
  const next = computed(() =>
    entries.value.find((entry) => !entry.refusal && !holdOf(entry) && !behind.value.includes(entry)),
  );

  /** Lets go of the entry of a message that the server has stored. */
  function arrived(message: Message, entry = storage.get(message.client_msg_id)): void {
    if (calledOff.delete(message.client_msg_id)) toast('The message had already gone out. You can still delete it.');
    if (!entry) return;
    batch(() => {
      if (planOf(entry.threadId) && message.client_msg_id === lastSent.peek()) lastOpener.value = message;
      remove(message.client_msg_id);
      drafts.sent(entry.threadId, entry.body.draft_revisions ?? []);
    });
  }

  /** Swaps an entry for the stored message, unless its event has done so already. */
  async function confirm(entry: Outgoing, message: Message): Promise<void> {
    const timeline = timelines.held(message.thread_id);
    const last = timeline?.window.peek()?.last;
    // Someone else's message came just before, and its event is still on the way.
    if (timeline?.following && last !== undefined && message.thread_seq > last + 1)
      await Promise.allSettled([timeline.loadNewer()]);
    batch(() => {
      timeline?.append(message);
      arrived(message, entry);
    });
  }

  /** Makes the one request that stores an entry. It outlives a page that closes. */
  async function post({ threadId, body, title, tag_ids }: Outgoing): Promise<Message> {
    const options = { signal: timeout('short'), keepalive: fitsKeepalive(body) };
    const plan = planOf(threadId);
    if (!plan) {
      const params = { path: { thread_id: threadId } };
      return call(api.POST('/threads/{thread_id}/messages', { ...options, params, body }));
    }
    try {
      const { thread, first_message: message } = await call(
        api.POST('/channels/{channel_id}/threads', {
          ...options,
          params: { path: { channel_id: plan.channelId } },
          body: { parent_message_id: plan.parentId, title, tag_ids, first_message: body },
        }),
      );
      putThread(thread);
      if (!message) throw new ApiError(500);
      return message;
    } catch (error) {
      // Someone else has opened the thread meanwhile, and the message goes there.
      const taken = error instanceof ApiError && error.reason === 'thread_exists';
      const opened = taken && plan.parentId && (await findThreadUnder(plan.parentId));
      if (!opened) throw error;
      return post({ threadId: opened, body });
    }
  }

  /** Sends the next entry, or first its recording, until it is stored, refused or no longer the next. */
  async function deliver(id: string): Promise<void> {
    let faults = 0;
    for (let failures = 0; ; failures++) {
      // Another tab may have called it off, unless it has just been written here.
      if (failures || id !== lastSent.peek()) await database.catchUp();
      const entry = next.peek();
      if (signedOut.peek() || entry?.body.client_msg_id !== id) return;
      const recording = entry.body.attachment_file_ids ? undefined : entry.recording;
      // The server can refuse uploads for hours and still take messages, such as while its file store is away.
      const isFault = (status: number) => (recording ? status === 429 || status >= 500 : status === 500);
      try {
        if (recording) {
          const attachment_file_ids = [await uploadRecording(recording)];
          amend(id, ({ body }) => ({ body: { ...body, attachment_file_ids } }));
        } else {
          await confirm(entry, await post(entry));
        }
        return;
      } catch (error) {
        const { code, reason, fields } = error instanceof ApiError ? error : {};
        if (code === 'idempotency_key_reuse' && !recording) {
          // An attempt without an answer has stored it, and its planned thread has got its real id since.
          remove(id);
          return;
        }
        if (entry.body.reply_to_message_id && fields?.some(({ pointer }) => pointer === '/reply_to_message_id')) {
          // The quoted message is no longer kept. The server would also take the quote from a message that it had.
          amend(id, ({ body }) => ({ body: { ...body, reply_to_message_id: undefined } }));
          return;
        }
        const hopeless = error instanceof ApiError && isFault(error.status) && ++faults > maxServerFaults;
        if (code !== 'file_not_ready' && (hopeless || !isTransient(error))) {
          if (reason === 'file_not_attachable') entry.body.attachment_file_ids?.forEach(recheckFile);
          amend(id, () => ({ refusal: explain(error) }));
          return;
        }
        delayed.value = code !== 'file_not_ready';
        await backOff(failures);
      }
    }
  }

  let flushing = false;

  async function flush(): Promise<void> {
    if (flushing) return;
    flushing = true;
    try {
      for (let entry; !signedOut.peek() && (entry = next.peek());) await deliver(entry.body.client_msg_id);
    } finally {
      flushing = delayed.value = false;
    }
  }

  /** From now on sends whatever is ready, also what an earlier page or another tab has left. */
  function resume(): void {
    // Another tab may be the one that delivers an entry, and this one then hears of its draft's end only later.
    entries.subscribe((all) => drafts.hide(all.flatMap(({ body }) => body.draft_revisions ?? [])));
    effect(() => {
      // The flush must not count as a part of this effect.
      if (next.value) queueMicrotask(() => void flush());
    });
  }

  return {
    entries,
    stuck,
    behind,
    delayed,
    lastSent,
    lastOpener,
    holdOf,
    enqueue,
    send,
    retry,
    discard,
    takeBack,
    changeFiles,
    amend,
    arrived,
    resume,
  };
}
