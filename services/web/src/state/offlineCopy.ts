// The offline copy: what a page needs to start without a connection. All tabs share one record, which names the
// person and the position in the log that the copy is true for.
//
// Only a snapshot makes that record, or gives it to another person or epoch. Any other write needs it to be there, and
// not ahead of the writer. So a tab that lags or was frozen cannot bring back what another has removed. And whoever
// learns that the copy may hold something that is gone removes first, and fetches afterwards.
import { effect, type ReadonlySignal } from '@preact/signals';
import { ApiError, call, type Api } from '../api/client';
import type { Cursor } from '../api/gateway';
import type { ServerEvent, Snapshot } from '../api/types';

/** What the store has to know of a view. */
interface Contents {
  /** In the order in which they were last open. One that the page does not hold has no `page`. */
  conversations: { threadId: string; page?: object }[];
}

/** What IndexedDB holds. Every version of the client reads `person`, `epoch` and `seq`, so they must stay as they are. */
export interface CopyRecord<View> extends Cursor {
  person: string;
  copy?: { client: string; asOf: number; expiresAt: number; view: View };
}

/** The record in IndexedDB. */
export interface CopyDisk<View> {
  read(): Promise<CopyRecord<View> | undefined>;
  /** Reads and writes in one transaction. */
  update(change: (record: CopyRecord<View> | undefined) => CopyRecord<View> | undefined): Promise<void>;
  /** Also works when there is no room. */
  clear(): Promise<void>;
}

interface Dependencies<View> {
  api: Api;
  live: ReadonlySignal<boolean>;
  disk: CopyDisk<View>;
  /** Names this build. A view from another is never shown, because its shape may differ. */
  client: string;
  /** Returns what the page holds now, with the messages only if asked. A change of a signal that it reads is saved. */
  capture: (snapshot: Snapshot, withMessages: boolean) => View;
  /** Returns a view without the messages that have outlived their retention, and the same one if it has none. */
  prune: (view: View) => View;
  /** Is called after each write while the page is live, to fetch the conversations that the page lacks. */
  complete: () => void;
}

/** Ordinary changes within this time share a write. */
export const saveAfterMs = 2000;

/** The least time between two writes, so that a burst of edits does not keep the page busy. */
export const restMs = 250;

/** How long signing in or out waits for an IndexedDB that does not answer. */
const forgetTimeoutMs = 2000;

/** The events after which the copy may hold what is gone, or what the person may no longer read. */
const removals: ServerEvent['type'][] = [
  'message.updated',
  'message.deleted',
  'messages.expired',
  'thread.updated',
  'thread.moved',
  'thread.moved_out',
  'access.changed',
  'user.erased',
];

const removes = (event: ServerEvent) => removals.includes(event.type);

const wait = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Makes the store of the offline copy. If IndexedDB is full or refused, nothing is kept and nothing fails. */
export function createOfflineCopy<View extends Contents>(dependencies: Dependencies<View>) {
  const { api, live, disk, client, capture, prune, complete } = dependencies;
  /** The last snapshot. Without one this page writes nothing. */
  let snapshot: Snapshot | undefined;
  /** Absent while the messages in memory may be older than the snapshot. */
  let cursor: Cursor | undefined;
  /** The last position at which something may have been removed. */
  let removedAt = 0;
  let heardAt = 0;
  /** Whether the next write is the first after a snapshot. */
  let fresh = false;
  let busy = false;
  let wanted = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let stopWatching: (() => void) | undefined;

  /** If a change fails, then the record that stays may hold what had to go. */
  const update: CopyDisk<View>['update'] = (change) => disk.update(change).catch(clear);
  const clear = () => disk.clear().catch(() => undefined);

  /** Saves soon. */
  function changed(): void {
    timer ??= setTimeout(save, saveAfterMs);
  }

  /** Saves now, or as soon as the last write is over. */
  function save(): void {
    clearTimeout(timer);
    timer = undefined;
    wanted = true;
    if (!busy) void writeWhileWanted();
  }

  async function writeWhileWanted(): Promise<void> {
    busy = true;
    // The caller may be an effect, or in the middle of a change.
    await Promise.resolve();
    while (wanted && snapshot) {
      wanted = false;
      await write(snapshot);
      if (live.peek()) complete();
      await wait(restMs);
    }
    busy = false;
  }

  /** Only the first change after a capture costs anything, because the effect then reads no signal any more. */
  function captureAndWatch(from: Snapshot): View {
    let view: View | undefined;
    stopWatching?.();
    stopWatching = effect(() => {
      if (view) changed();
      else view = capture(from, !!cursor);
    });
    return view as View;
  }

  async function write(from: Snapshot): Promise<void> {
    const { max_age_ms, login_expires_at } = from.limits.offline;
    const ends = [login_expires_at, from.me.expires_at].flatMap((end) => (end ? Date.parse(end) : []));
    const own = { person: from.me.id, epoch: from.sync_epoch, seq: Math.max(cursor?.seq ?? 0, removedAt) };
    const about = { client, asOf: heardAt, expiresAt: Math.min(heardAt + max_age_ms, ...ends) };
    const [view, mayReplace, trustedFrom] = [captureAndWatch(from), fresh, removedAt];
    fresh = false;
    await update((record) => {
      if (snapshot !== from) return record;
      if (record?.person !== own.person || record.epoch !== own.epoch)
        return mayReplace ? { ...own, copy: { ...about, view: prune(view) } } : record;
      if (record.seq > own.seq) {
        if (live.peek()) changed();
        return record;
      }
      // What another page has kept stays, unless something has been removed since it did.
      const earlier = record.seq >= trustedFrom && record.copy?.client === client ? record.copy.view.conversations : [];
      const conversations = view.conversations.map((mine) =>
        mine.page ? mine : (earlier.find(({ threadId }) => threadId === mine.threadId) ?? mine),
      );
      return { ...own, copy: { ...about, view: prune({ ...view, conversations }) } };
    });
  }

  function stop(): void {
    snapshot = undefined;
    stopWatching?.();
  }

  /** Takes a snapshot that the page has just applied, and drops the messages that may have changed before it. */
  function begin(from: Snapshot): void {
    stop();
    if (!from.limits.offline.conversations) return void clear();
    [snapshot, cursor, removedAt, fresh] = [from, undefined, from.head_seq, true];
    heard();
  }

  /** Tells that the messages in memory are true for a cursor, and stay so as that moves. */
  function follow(from: Cursor): void {
    cursor = from;
  }

  /** Tells that the page is up to date at this moment. */
  function heard(): void {
    heardAt = Date.now();
    save();
  }

  /** Empties a copy from before a position. No page can fill it again until it has got there. */
  async function emptyBefore(seq: number): Promise<void> {
    if (!snapshot) return;
    const [person, epoch] = [snapshot.me.id, snapshot.sync_epoch];
    await update((record) =>
      record?.person === person && record.epoch === epoch && record.seq < seq ? { person, epoch, seq } : record,
    );
  }

  /** Has the page handle an event, and saves at once if that may have removed something. */
  async function apply(event: ServerEvent, handle: (event: ServerEvent) => Promise<void>): Promise<void> {
    if (live.peek()) heardAt = Date.now();
    if (!removes(event)) return handle(event);
    // A handler that is not done at once waits for an answer, which may never come.
    const overdue = setTimeout(() => void emptyBefore(event.seq));
    await handle(event);
    clearTimeout(overdue);
    removedAt = Math.max(removedAt, event.seq);
    save();
  }

  /** Empties the copy if the missed events may remove something. The connection may not last until they are applied. */
  async function checkMissed({ seq: after, epoch }: Cursor): Promise<void> {
    const person = snapshot?.me.id;
    if (!person) return;
    try {
      const missed = await call(api.GET('/events', { params: { query: { after, epoch } } }));
      if (missed.next_cursor < missed.head_seq || missed.events.some(removes)) await emptyBefore(missed.head_seq);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'resync_required')) throw error;
      await forget(person);
    }
  }

  const pruned = (record: CopyRecord<View> | undefined) =>
    record?.copy?.client === client ? { ...record, copy: { ...record.copy, view: prune(record.copy.view) } } : record;

  /** Returns the copy if this client can show it. One that has expired is removed, and so are expired messages. */
  async function read(): Promise<CopyRecord<View>['copy']> {
    const copy = (await disk.read().catch(() => undefined))?.copy;
    if (copy && copy.expiresAt <= Date.now()) await forget();
    else if (copy?.client === client) {
      const view = prune(copy.view);
      if (view !== copy.view) void update(pruned);
      return { ...copy, view };
    }
  }

  /** Removes the copy of this person, or of anyone. This page then keeps nothing until its next snapshot. */
  async function forget(person?: string): Promise<void> {
    stop();
    const removal = person ? update((record) => (record?.person === person ? undefined : record)) : clear();
    await Promise.race([removal, wait(forgetTimeoutMs)]);
  }

  return { read, begin, follow, heard, apply, changed, save, checkMissed, forget };
}
