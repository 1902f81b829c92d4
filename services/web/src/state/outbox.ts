import { batch, signal, type ReadonlySignal } from '@preact/signals';
import { v7 } from 'uuid';
import { ApiError, call, explain, isNotFound, isTransient, type Api } from '../api/client';
import type { Message, MessageCreate } from '../api/types';
import type { KeyValueStore } from './stored';
import type { Timelines } from './timeline';

/** A message that the server has not confirmed. Its body never changes, so sending it again cannot double it. */
export interface Outgoing {
  threadId: string;
  body: MessageCreate;
  /** Why the server refused it. It then waits for the person. */
  refusal?: string;
}

/** A request that hangs on a dead connection would hold up everything behind it. */
const sendTimeoutMs = 20_000;

/** A message on which the server itself keeps failing must not hold up all others. */
const maxServerFaults = 5;

interface Dependencies {
  api: Api;
  backOff: (failures: number) => Promise<void>;
  signedOut: ReadonlySignal<boolean>;
  /** Holds the entries by `client_msg_id`, and is shared with other tabs. */
  storage: KeyValueStore<Outgoing>;
  timelines: Timelines;
  toast: (text: string) => void;
}

/** Makes the outbox, which stores each message before it sends it, and sends them in order until each is answered. */
export function createOutbox({ api, backOff, signedOut, storage, timelines, toast }: Dependencies) {
  /** Oldest first. */
  const entries = signal<Outgoing[]>([]);

  /** True while sending fails and is being repeated. */
  const delayed = signal(false);

  /** The `client_msg_id` of the last message that was written in this tab. */
  const lastSent = signal<string>();

  function read(): void {
    const sorted = [...storage.entries()].sort(([a], [b]) => (a < b ? -1 : 1));
    entries.value = sorted.map(([, entry]) => entry);
  }

  /** Stores an entry and sends it. Throws, and sends nothing, if the browser cannot store it. */
  function enqueue(entry: Outgoing): void {
    storage.set(entry.body.client_msg_id, entry);
    resume();
  }

  function send(threadId: string, content: Omit<MessageCreate, 'client_msg_id'>): void {
    lastSent.value = v7();
    enqueue({ threadId, body: { ...content, client_msg_id: lastSent.value } });
  }

  function discard(clientMsgId: string): void {
    storage.delete(clientMsgId);
    read();
  }

  /** Swaps an entry for the stored message, unless its event has done so already. */
  async function confirm(message: Message): Promise<void> {
    const timeline = timelines.held(message.thread_id);
    const last = timeline?.window.peek()?.last;
    // Someone else's message came just before, and its event is still on the way.
    if (timeline?.following && last !== undefined && message.thread_seq > last + 1)
      await Promise.allSettled([timeline.loadNewer()]);
    batch(() => {
      timeline?.append(message);
      discard(message.client_msg_id);
    });
  }

  let flushing = false;

  async function flush(): Promise<void> {
    if (flushing) return;
    flushing = true;
    try {
      for (let entry; !signedOut.value && (entry = entries.value.find(({ refusal }) => !refusal));)
        await deliver(entry);
    } finally {
      flushing = delayed.value = false;
    }
  }

  /** Sends an entry until it is stored, refused or no longer wanted. */
  async function deliver(entry: Outgoing): Promise<void> {
    const { threadId, body } = entry;
    const params = { path: { thread_id: threadId } };
    const wanted = () => !signedOut.value && !!storage.get(body.client_msg_id);
    let faults = 0;
    for (let failures = 0; wanted(); failures++) {
      try {
        const signal = AbortSignal.timeout(sendTimeoutMs);
        await confirm(await call(api.POST('/threads/{thread_id}/messages', { params, body, signal })));
        return;
      } catch (error) {
        const hopeless = error instanceof ApiError && error.status === 500 && ++faults > maxServerFaults;
        if (isTransient(error) && !hopeless) {
          delayed.value = true;
          await backOff(failures);
        } else if (wanted()) {
          enqueue({ ...entry, refusal: explain(error) });
          // Its thread shows the cause, unless that is gone for this person.
          if (isNotFound(error))
            toast('A message was not sent, because you no longer have access to its conversation.');
          return;
        }
      }
    }
    // Another tab may have taken the entry away, and its event may not have come yet.
    read();
  }

  /** Sends what an earlier page or another tab has left in the storage. */
  function resume(): void {
    read();
    void flush();
  }

  return { entries, delayed, lastSent, enqueue, send, discard, resume };
}
