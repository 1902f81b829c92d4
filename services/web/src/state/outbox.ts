import { batch, computed, signal, type ReadonlySignal } from '@preact/signals';
import { v7 } from 'uuid';
import { ApiError, call, explain, isNotFound, isTransient, type Api } from '../api/client';
import type { Message, MessageCreate, StoredFile } from '../api/types';
import { awaitsLocationCheck, locationWarning } from '../files/location';
import type { Recording } from './recordings';
import type { KeyValueStore } from './stored';
import type { Timelines } from './timeline';

/** A message that the server has not confirmed. Its body never changes, so sending it again cannot double it. */
export interface Outgoing {
  threadId: string;
  body: MessageCreate;
  /** Why the server refused it. It then waits for the person. */
  refusal?: string;
  /** The sound of a voice message. It is uploaded first, and the body gets its file before it goes out. */
  recording?: Recording;
  /** Gives a voice message its place in the order, because its `client_msg_id` dates from the start of the recording. */
  queued?: string;
  /** The person has agreed to send files whose location could not be removed. */
  locationAccepted?: boolean;
}

/**
 * Why an entry cannot go out yet. A `check` ends soon, so the later messages of its thread keep their place behind it.
 * A `scanner` that is away and a `decision` of the person may take long, and hold up nothing else.
 */
export interface Hold {
  for: 'check' | 'scanner' | 'decision';
  /** What to tell the person. */
  note: string;
  /** What the server says of the scanner. */
  reason?: string;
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
  /** Reads signals, which change when the file does. */
  findFile: (id: string) => StoredFile | 'loading' | 'unavailable';
  uploadRecording: (recording: Recording) => Promise<string>;
  forgetRecording: (id: string) => void;
}

/** Makes the outbox, which stores each message before it sends it, and sends them in order until each is answered. */
export function createOutbox(dependencies: Dependencies) {
  const { api, backOff, signedOut, storage, timelines, toast, findFile, uploadRecording, forgetRecording } =
    dependencies;

  /** Oldest first. */
  const entries = signal<Outgoing[]>([]);

  /** True while sending fails and is being repeated. */
  const delayed = signal(false);

  /** The `client_msg_id` of the last message that was written in this tab. */
  const lastSent = signal<string>();

  function read(): void {
    const place = ({ queued, body }: Outgoing) => queued ?? body.client_msg_id;
    entries.value = [...storage.entries()].map(([, entry]) => entry).sort((a, b) => (place(a) < place(b) ? -1 : 1));
  }

  /** Stores an entry and sends it. Throws, and sends nothing, if the browser cannot store it. */
  function enqueue(entry: Outgoing): void {
    storage.set(entry.body.client_msg_id, entry);
    resume();
  }

  /** Stores a new message, which with a recording is a voice message, and sends it. */
  function send(threadId: string, content: Omit<MessageCreate, 'client_msg_id'>, recording?: Recording): void {
    lastSent.value = recording?.id ?? v7();
    const body = { ...content, client_msg_id: lastSent.value };
    if (!recording) enqueue({ threadId, body });
    else
      enqueue({
        threadId,
        body: { ...body, kind: 'voice', duration_ms: recording.durationMs },
        recording,
        queued: v7(),
      });
  }

  /** Sends a refused entry again. The file of a recording may have expired, so that is uploaded again too. */
  function retry(entry: Outgoing): void {
    const body = entry.recording ? { ...entry.body, attachment_file_ids: undefined } : entry.body;
    enqueue({ ...entry, body, refusal: undefined });
  }

  function discard(clientMsgId: string): void {
    if (storage.get(clientMsgId)?.recording) forgetRecording(clientMsgId);
    storage.delete(clientMsgId);
    resume();
  }

  /** Says why an entry has to wait for its files. A file that is unavailable is left for the server to refuse. */
  function holdOf({ body, locationAccepted, recording, refusal }: Outgoing): Hold | undefined {
    if (refusal) return undefined;
    const found = body.attachment_file_ids?.map(findFile) ?? [];
    const files = found.filter((file) => typeof file !== 'string');
    // The server takes a voice message only once its file has passed the check.
    const unchecked = files.find((file) => body.kind === 'voice' && file.upload_state === 'pending');
    if (unchecked?.wait_reason)
      return { for: 'scanner', note: 'Sends once the recording is checked.', reason: unchecked.wait_reason };
    if (unchecked || found.includes('loading') || files.some(awaitsLocationCheck))
      return { for: 'check', note: 'Sends as soon as the check is done.' };
    // The browser writes no location into its own recordings.
    const warning = locationAccepted || recording ? undefined : locationWarning(files);
    return warning ? { for: 'decision', note: warning } : undefined;
  }

  /** The entries that wait for the person, who may be elsewhere by now. */
  const stuck = computed(() => entries.value.filter((entry) => !!entry.refusal || holdOf(entry)?.for === 'decision'));

  /** The entry to send now. */
  const next = computed(() => {
    const heldThreads = new Set<string>();
    return entries.value.find((entry) => {
      const hold = holdOf(entry);
      if (hold?.for === 'check') heldThreads.add(entry.threadId);
      return !entry.refusal && !hold && !heldThreads.has(entry.threadId);
    });
  });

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
      for (let entry; !signedOut.peek() && (entry = next.peek());) await deliver(entry);
    } finally {
      flushing = delayed.value = false;
    }
  }

  /** Sends an entry, or first its recording, until it is stored, refused or no longer wanted. */
  async function deliver(entry: Outgoing): Promise<void> {
    const { threadId, body, recording } = entry;
    const params = { path: { thread_id: threadId } };
    const wanted = () => !signedOut.value && !!storage.get(body.client_msg_id);
    const uploads = !!recording && !body.attachment_file_ids;
    // The server can refuse uploads for hours and still take messages, such as while its file store is away.
    const isFault = (status: number) => (uploads ? status === 429 || status >= 500 : status === 500);
    let faults = 0;
    for (let failures = 0; wanted() && !holdOf(entry); failures++) {
      try {
        if (uploads) {
          const attachment_file_ids = [await uploadRecording(recording)];
          if (wanted()) enqueue({ ...entry, body: { ...body, attachment_file_ids } });
          break;
        }
        const signal = AbortSignal.timeout(sendTimeoutMs);
        await confirm(await call(api.POST('/threads/{thread_id}/messages', { params, body, signal })));
        return;
      } catch (error) {
        const hopeless = error instanceof ApiError && isFault(error.status) && ++faults > maxServerFaults;
        if (error instanceof ApiError && error.reason === 'file_not_ready') {
          await backOff(failures);
        } else if (isTransient(error) && !hopeless) {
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

  // An entry goes out when the check that held it ends. The flush must not count as a part of this effect.
  next.subscribe(() => queueMicrotask(() => void flush()));

  return { entries, stuck, delayed, lastSent, enqueue, send, retry, discard, resume, holdOf };
}
