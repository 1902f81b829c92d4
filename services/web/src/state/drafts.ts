// Drafts. Each change goes to the browser's storage at once, and to the server after a pause in typing. Until the
// server has confirmed it, the change wins over whatever the server tells. The writes of one draft go one at a time,
// so a slow save cannot overtake the deletion that follows a send. A page that closes cannot wait for its last
// answer, so the next page has to work out whether what it finds in the storage is still news: see `restore`.
//
// Tabs share the storage, so each stored change names its writer, and only the writer saves it. A new page takes a
// change over if its writer has closed or does not answer. A writer that was merely stalled finds that out from the
// storage, and either lets the change go or, at the next key, takes it back.
//
// A change that was made or held up while the server was out of reach may be older than what another device has
// saved since. It is compared with the server's draft before it is written: see `reconcile`.
import type { ReadonlySignal } from '@preact/signals';
import { all, call, isTransient, type Api } from '../api/client';
import type { Draft, Message } from '../api/types';
import type { KeyValueStore } from './stored';
import { Table } from './table';
import type { Tabs } from './tabs';

export type DraftText = Pick<Draft, 'thread_id' | 'content_md' | 'file_ids'>;

/** A change that the server has not confirmed. */
export interface UnsavedDraft extends DraftText {
  /** Fingerprints of what the server may hold as far as this browser knows: the last state, and the writes since. */
  expected?: string[];
  /** The thread's newest `thread_seq` when this text went out, unless that write is known or likely to have failed. */
  offeredAt?: number;
  /** The id of the page that looks after it. */
  writer?: string;
  /** True once that page has closed. */
  closed?: boolean;
}

/** How long typing has to pause before a draft is saved. */
export const pauseMs = 2000;

/** How long a draft stays unsaved while typing never pauses. */
export const maxUnsavedMs = 30_000;

/** A request that hangs on a dead connection would hold up the later writes of its draft. */
const writeTimeoutMs = 20_000;

/** How long a save that this page has lost sight of is expected to turn up. */
const strayForMs = 60_000;

/** How long a person who signs out waits for their drafts to be saved. */
const signOutTimeoutMs = 5000;

/** Browsers refuse requests that outlive the page once their bodies add up to 64 KiB. */
const maxKeepaliveBytes = 60_000;

export const isEmpty = (draft: DraftText) => !draft.content_md && !draft.file_ids.length;

const emptyDraft = (thread_id: string): DraftText => ({ thread_id, content_md: '', file_ids: [] });

const textOf = ({ thread_id, content_md, file_ids }: DraftText): DraftText => ({ thread_id, content_md, file_ids });

/** Tells drafts apart without keeping their text, which may have been sent and deleted since. It is FNV-1a. */
function fingerprint({ content_md, file_ids }: DraftText): string {
  const text = `${content_md}\n${file_ids.join()}`;
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${text.length}:${hash}`;
}

const strayKey = (draft: DraftText) => `${draft.thread_id} ${fingerprint(draft)}`;

/** Joins two drafts of one thread so that nothing of either is lost. */
function joinDrafts(first: DraftText, second: DraftText): DraftText {
  const texts = [first.content_md, second.content_md];
  return {
    thread_id: first.thread_id,
    content_md: texts.find((text) => texts.every((other) => text.startsWith(other))) ?? texts.join('\n'),
    file_ids: [...new Set([...first.file_ids, ...second.file_ids])],
  };
}

interface Dependencies {
  api: Api;
  backOff: (failures: number) => Promise<void>;
  signedOut: ReadonlySignal<boolean>;
  myId: () => string;
  /** True while the page hears of changes as they happen. */
  live: ReadonlySignal<boolean>;
  tabs: Tabs;
  /** Holds the unsaved drafts by thread, for the next page. */
  storage: KeyValueStore<UnsavedDraft>;
  /** The newest `thread_seq` of a thread, or undefined while the page is not in step with the server. */
  newestSeq: (threadId: string) => number | undefined;
}

/** Makes the store of what the composers hold. */
export function createDrafts({ api, backOff, signedOut, myId, live, tabs, storage, newestSeq }: Dependencies) {
  const shown = new Table<DraftText>();
  /** The newest state that the server has told of each draft, and whether this page has deleted it since. */
  const told = new Map<string, Draft & { deleted?: true }>();
  const unsaved = new Map<string, { draft: DraftText; expected: Set<string> }>();
  const timers = new Map<string, { timer: ReturnType<typeof setTimeout>; deadline: number }>();
  /** The last write of each draft that is under way or waits for its turn. */
  const writes = new Map<string, Promise<void>>();
  const retrying = new Set<string>();
  /** The threads whose unsaved change this page has put into the storage. */
  const stored = new Set<string>();
  /** The threads whose unsaved change was made or held up while the server was out of reach. */
  const delayed = new Set<string>();
  /** Until when a save of an earlier text may still arrive, by `strayKey`. It got no answer, or another tab made it. */
  const strays = new Map<string, number>();
  /** The last text of each unsaved change that went out, and the thread's newest `thread_seq` at that time. */
  const offers = new Map<string, { draft: DraftText; seq: number }>();
  let failures = 0;
  let closed = false;

  const get = (threadId: string) => shown.get(threadId) ?? emptyDraft(threadId);

  const show = (draft: DraftText) => shown.set(draft.thread_id, isEmpty(draft) ? undefined : draft);

  function onServer(threadId: string): DraftText {
    const state = told.get(threadId);
    return state && !state.deleted ? textOf(state) : emptyDraft(threadId);
  }

  /** Changes a draft. An emptied one is saved at once, so that no other device offers a message that was sent. */
  function edit(threadId: string, change: Partial<DraftText>): void {
    const draft = { ...get(threadId), ...change };
    // A browser may bring a closed page back from its history.
    closed = false;
    takeBack(threadId);
    show(draft);
    markUnsaved(draft);
    if (isEmpty(draft)) void save(threadId);
    else saveAfterPause(threadId);
  }

  const takenOver = (threadId: string) => stored.has(threadId) && storage.get(threadId)?.writer !== tabs.id;

  /** Takes a change back from a tab that has taken it over, and which may have saved it or be about to. */
  function takeBack(threadId: string): void {
    const change = unsaved.get(threadId);
    if (!change || !takenOver(threadId)) return;
    change.expected.add(fingerprint(change.draft));
    expectStray(change.draft);
    unstore(threadId);
  }

  function expectStray(draft: DraftText): void {
    if (isEmpty(draft) || fingerprint(draft) === fingerprint(onServer(draft.thread_id))) return;
    const key = strayKey(draft);
    const until = Date.now() + strayForMs;
    strays.set(key, until);
    setTimeout(() => strays.get(key) === until && strays.delete(key), strayForMs);
  }

  function unstore(threadId: string): void {
    storage.delete(threadId);
    stored.delete(threadId);
  }

  function markUnsaved(draft: DraftText): void {
    const threadId = draft.thread_id;
    const expected = unsaved.get(threadId)?.expected ?? new Set([fingerprint(onServer(threadId))]);
    unsaved.set(threadId, { draft, expected });
    if (!live.peek()) delayed.add(threadId);
    keepForNextPage(threadId);
  }

  function keepForNextPage(threadId: string, offeredAt?: number): void {
    const change = unsaved.get(threadId);
    const held = storage.get(threadId);
    // Signing out empties the storage, and a late answer must not fill it again.
    if (!change || (signedOut.value && !held) || takenOver(threadId) || otherWriter(held)) return;
    try {
      storage.set(threadId, { ...change.draft, expected: [...change.expected], offeredAt, writer: tabs.id, closed });
      stored.add(threadId);
    } catch {
      // The storage is full. The server still gets the draft, and an older one must not replace it later.
      unstore(threadId);
    }
  }

  /** The other page that looks after a stored change, unless it has said that it closes. */
  const otherWriter = (held?: UnsavedDraft) => (held?.closed || held?.writer === tabs.id ? undefined : held?.writer);

  function markSaved(threadId: string): void {
    unsaved.delete(threadId);
    delayed.delete(threadId);
    offers.delete(threadId);
    if (stored.delete(threadId) && storage.get(threadId)?.writer === tabs.id) storage.delete(threadId);
    show(onServer(threadId));
  }

  function saveAfterPause(threadId: string): void {
    const { timer, deadline = Date.now() + maxUnsavedMs } = timers.get(threadId) ?? {};
    clearTimeout(timer);
    const waitMs = Math.min(pauseMs, deadline - Date.now());
    timers.set(threadId, { deadline, timer: setTimeout(() => void save(threadId), waitMs) });
  }

  /** Saves a draft now if it has changed, after the write of it that is under way. */
  function save(threadId: string): Promise<void> {
    clearTimeout(timers.get(threadId)?.timer);
    timers.delete(threadId);
    const next = () => write(threadId);
    const done = (writes.get(threadId)?.then(next) ?? next()).finally(() => {
      if (writes.get(threadId) === done) writes.delete(threadId);
    });
    writes.set(threadId, done);
    return done;
  }

  async function write(threadId: string): Promise<void> {
    if (signedOut.value) return;
    try {
      if (needsRequest(threadId) && (delayed.has(threadId) || !live.peek())) await reconcile(threadId);
      const change = unsaved.get(threadId);
      if (!change) return;
      const { draft, expected } = change;
      if (needsRequest(threadId)) {
        expected.add(fingerprint(draft));
        const seq = newestSeq(threadId);
        if (seq !== undefined) offers.set(threadId, { draft, seq });
        keepForNextPage(threadId, seq);
        await (isEmpty(draft) ? remove(threadId) : put(draft));
      }
      failures = 0;
      if (unsaved.get(threadId) === change) {
        markSaved(threadId);
      } else {
        expected.clear();
        expected.add(fingerprint(draft));
        keepForNextPage(threadId);
      }
    } catch (error) {
      keepForNextPage(threadId);
      // A draft that the server refuses stays in this browser.
      if (!isTransient(error)) return;
      delayed.add(threadId);
      void retry(threadId);
    }
  }

  /** Is false for a message that was typed without a pause, which never became a draft and needs no deletion. */
  function needsRequest(threadId: string): boolean {
    const change = unsaved.get(threadId);
    return !!change && !takenOver(threadId) && [...change.expected].some((held) => held !== fingerprint(change.draft));
  }

  /** Fetches the server's draft. If another device has written it, a deletion gives way and a text is joined to it. */
  async function reconcile(threadId: string): Promise<void> {
    const signal = AbortSignal.timeout(writeTimeoutMs);
    const states = await all((query) => api.GET('/me/drafts', { params: { query }, signal }));
    const theirs = states.find((state) => state.thread_id === threadId);
    if (theirs) receive(theirs);
    else await dropIfSent(threadId);
    const change = unsaved.get(threadId);
    if (!theirs || !change || change.expected.has(fingerprint(theirs))) return;
    if (isEmpty(change.draft)) {
      markSaved(threadId);
      return;
    }
    change.expected.add(fingerprint(theirs));
    show(joinDrafts(theirs, change.draft));
    markUnsaved(get(threadId));
  }

  /** Drops a text whose save arrived although no answer came, and which another device has then sent. */
  async function dropIfSent(threadId: string): Promise<void> {
    const offer = offers.get(threadId);
    const unchanged = () => unsaved.get(threadId)?.draft === offer?.draft;
    if (!offer?.draft.content_md || !unchanged()) return;
    const messages = await ownMessagesAfter(threadId, offer.seq);
    if (unchanged() && messages.some(({ content_md }) => content_md === offer.draft.content_md)) markSaved(threadId);
  }

  async function retry(threadId: string): Promise<void> {
    if (retrying.has(threadId)) return;
    retrying.add(threadId);
    await backOff(failures++);
    retrying.delete(threadId);
    await save(threadId);
  }

  async function put(draft: DraftText): Promise<void> {
    const { thread_id, ...body } = draft;
    const keepalive = new Blob([JSON.stringify(body)]).size < maxKeepaliveBytes;
    const signal = AbortSignal.timeout(writeTimeoutMs);
    const params = { path: { thread_id } };
    const before = told.get(thread_id);
    const request = api.PUT('/threads/{thread_id}/draft', { params, body, keepalive, signal });
    const state = await call(request).catch((error: unknown) => {
      if (isTransient(error)) expectStray(draft);
      throw error;
    });
    // An event may have overtaken the answer with a later state.
    if (told.get(thread_id) === before || compareWithTold(state) > 0) told.set(thread_id, state);
  }

  async function remove(thread_id: string): Promise<void> {
    const signal = AbortSignal.timeout(writeTimeoutMs);
    const sent = unsaved.get(thread_id)?.expected;
    await call(api.DELETE('/threads/{thread_id}/draft', { params: { path: { thread_id } }, keepalive: true, signal }));
    // The answer has no time. If another device has written meanwhile, the events tell which of the two came last.
    const state = told.get(thread_id);
    if (state && sent?.has(fingerprint(state))) told.set(thread_id, { ...state, deleted: true });
  }

  /** Is positive for a state that is later than the newest one told, and 0 if the two share their time. */
  function compareWithTold(state: Draft): number {
    const known = told.get(state.thread_id);
    return known ? Date.parse(state.updated_at) - Date.parse(known.updated_at) : 1;
  }

  /** Takes a state of a draft on the server. A deleted draft is an empty one. */
  function receive(state: Draft): void {
    const known = told.get(state.thread_id);
    const order = compareWithTold(state);
    const stray = strays.delete(strayKey(state));
    if (known && (order < 0 || (order === 0 && fingerprint(state) === fingerprint(known)))) return;
    told.set(state.thread_id, state);
    if (stray && fingerprint(state) !== fingerprint(get(state.thread_id))) overwrite(state);
    else if (!unsaved.has(state.thread_id)) show(textOf(state));
  }

  /** Writes a draft again, because an earlier text of it may have reached the server last. */
  function overwrite(stray: Draft): void {
    const threadId = stray.thread_id;
    // The set is a new one, so that a write that is under way does not take the stray text for replaced.
    const expected = new Set([...(unsaved.get(threadId)?.expected ?? []), fingerprint(stray)]);
    unsaved.set(threadId, { draft: get(threadId), expected });
    keepForNextPage(threadId);
    void save(threadId);
  }

  /** Replaces all that is known of the server's drafts. Unsaved changes stay. */
  function reset(states: Draft[]): void {
    told.clear();
    shown.deleteWhere(({ thread_id }) => !unsaved.has(thread_id));
    states.forEach(receive);
  }

  /** Forgets the server's draft of a thread that can no longer be read. */
  function forget(threadId: string): void {
    told.delete(threadId);
    if (!unsaved.has(threadId)) shown.set(threadId, undefined);
  }

  /** Takes up what earlier pages left in the storage, once the server's drafts are known. */
  async function restore(): Promise<void> {
    await Promise.all([...storage.entries()].map(([threadId]) => restoreIfLeft(threadId)));
  }

  async function restoreIfLeft(threadId: string): Promise<void> {
    const writer = otherWriter(storage.get(threadId));
    if (writer && (await tabs.answers(writer))) return;
    const left = storage.get(threadId);
    // During the wait the change may have been saved, or a third tab may have taken it over.
    if (signedOut.value || !left || left.writer === tabs.id || (otherWriter(left) ?? writer) !== writer) return;
    unstore(threadId);
    const typed = unsaved.get(threadId)?.draft;
    await restoreOne(typed ? { ...joinDrafts(left, typed), expected: left.expected } : left);
  }

  async function restoreOne(left: UnsavedDraft): Promise<void> {
    const { thread_id: threadId, expected, offeredAt } = left;
    const theirs = onServer(threadId);
    const changedElsewhere = !!expected && !expected.includes(fingerprint(theirs));
    if (changedElsewhere && offeredAt !== undefined) {
      // The last write went out, and another device has carried on from it.
      markSaved(threadId);
      return;
    }
    const draft = changedElsewhere ? joinDrafts(theirs, left) : textOf(left);
    const change = { draft, expected: new Set([fingerprint(theirs), ...(expected ?? [])]) };
    show(draft);
    unsaved.set(threadId, change);
    keepForNextPage(threadId, offeredAt);
    // With no draft on the server, the last write either never arrived, or it did and was sent from another device.
    const mayBeSent = offeredAt !== undefined && isEmpty(theirs) && !isEmpty(draft);
    const sent = mayBeSent && (await ownMessagesAfter(threadId, offeredAt).catch(() => [])).length > 0;
    if (unsaved.get(threadId) !== change) return;
    if (sent || (!isEmpty(draft) && fingerprint(draft) === fingerprint(onServer(threadId)))) markSaved(threadId);
    else await save(threadId);
  }

  async function ownMessagesAfter(thread_id: string, after_seq: number): Promise<Message[]> {
    const signal = AbortSignal.timeout(writeTimeoutMs);
    const params = { path: { thread_id }, query: { after_seq, limit: 200 } };
    const { items } = await call(api.GET('/threads/{thread_id}/messages', { params, signal }));
    return items.filter((message) => message.author.id === myId());
  }

  /** Saves all changed drafts now. */
  async function saveAll(): Promise<void> {
    await Promise.all([...unsaved.keys()].map(save));
  }

  /** Sends what has not gone out yet without waiting for earlier writes, whose answers a closing page never gets. */
  function saveBeforeClosing(): void {
    closed = true;
    for (const [threadId, { draft, expected }] of unsaved) {
      keepForNextPage(threadId, storage.get(threadId)?.offeredAt);
      const underWay = writes.has(threadId) && [...expected].at(-1) === fingerprint(draft);
      if (underWay) continue;
      writes.delete(threadId);
      void save(threadId);
    }
  }

  /** Saves all changed drafts, and returns how many are after a short wait still only in this browser. */
  async function saveBeforeSignOut(): Promise<number> {
    await Promise.race([saveAll(), new Promise((resolve) => setTimeout(resolve, signOutTimeoutMs))]);
    return [...unsaved.values()].filter(({ draft }) => !isEmpty(draft)).length;
  }

  /** The drafts that hold anything. */
  const begun = () => shown.values();

  return { get, begun, edit, save, saveAll, saveBeforeClosing, saveBeforeSignOut, receive, reset, forget, restore };
}
