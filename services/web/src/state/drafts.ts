import type { ReadonlySignal } from '@preact/signals';
import { call, isTransient, type Api } from '../api/client';
import type { Draft } from '../api/types';
import type { KeyValueStore } from './stored';
import { Table } from './table';

export type DraftText = Pick<Draft, 'thread_id' | 'content_md' | 'file_ids'>;

const saveAfterMs = 800;

/** How long a person who signs out waits for their drafts to be saved. */
const lastSaveTimeoutMs = 5000;

export const isEmpty = (draft: DraftText) => !draft.content_md && !draft.file_ids.length;

interface Dependencies {
  api: Api;
  backOff: (failures: number) => Promise<void>;
  signedOut: ReadonlySignal<boolean>;
  /** Holds the changes that the server does not have yet. They win over whatever it sends. */
  storage: KeyValueStore<DraftText>;
}

/** Makes the store of what the composers hold. */
export function createDrafts({ api, backOff, signedOut, storage }: Dependencies) {
  /** What each composer holds, by thread. */
  const shown = new Table<DraftText>();

  /** The time of the newest state known of each draft on the server, which tells our own echo from news. */
  const serverTime = new Map<string, number>();
  const saving = new Set<string>();

  /** The last that the server has told of a draft during a write. Only the answer shows whether it is news. */
  const toldWhileSaving = new Map<string, Parameters<typeof receive>>();

  const get = (thread_id: string): DraftText => shown.get(thread_id) ?? { thread_id, content_md: '', file_ids: [] };

  function edit(threadId: string, change: Partial<DraftText>): void {
    const draft = { ...get(threadId), ...change };
    shown.set(threadId, draft);
    void save(threadId);
    storage.set(threadId, draft);
  }

  async function save(threadId: string): Promise<void> {
    if (saving.has(threadId)) return;
    saving.add(threadId);
    let saved: DraftText | undefined;
    let failures = 0;
    while (!signedOut.value && saved !== shown.peek(threadId)) {
      await new Promise((resolve) => setTimeout(resolve, saveAfterMs));
      const draft = shown.peek(threadId);
      toldWhileSaving.delete(threadId);
      try {
        if (draft) await write(draft);
        if (draft === shown.peek(threadId)) storage.delete(threadId);
        saved = draft;
      } catch (error) {
        // A draft that the server refuses stays in this browser.
        if (isTransient(error)) await backOff(failures++);
        else saved = draft;
      }
    }
    saving.delete(threadId);
    const told = toldWhileSaving.get(threadId);
    toldWhileSaving.delete(threadId);
    if (told && !storage.get(threadId)) receive(...told);
  }

  /** Saves at once what is waiting to be saved, and returns how many drafts are then still only in this browser. */
  async function saveBeforeSignOut(): Promise<number> {
    const signal = AbortSignal.timeout(lastSaveTimeoutMs);
    const waiting = [...storage.entries()].map(([, draft]) => draft);
    const results = await Promise.allSettled(waiting.map((draft) => write(draft, signal)));
    return waiting.filter((draft, i) => results[i]?.status === 'rejected' && !isEmpty(draft)).length;
  }

  async function write(draft: DraftText, signal?: AbortSignal): Promise<void> {
    const { thread_id, content_md, file_ids } = draft;
    const params = { path: { thread_id } };
    if (isEmpty(draft)) {
      await call(api.DELETE('/threads/{thread_id}/draft', { params, signal }));
      return;
    }
    const stored = await call(
      api.PUT('/threads/{thread_id}/draft', { params, body: { content_md, file_ids }, signal }),
    );
    serverTime.set(thread_id, Date.parse(stored.updated_at));
  }

  /** Takes the state that a draft had on the server at a time. */
  function receive(draft: DraftText, at: string): void {
    const id = draft.thread_id;
    if (saving.has(id)) {
      toldWhileSaving.set(id, [draft, at]);
    } else if (Date.parse(at) > (serverTime.get(id) ?? 0)) {
      serverTime.set(id, Date.parse(at));
      shown.set(id, draft);
    }
  }

  /** Takes the snapshot's drafts, and saves those that an earlier page could not. */
  function reset(fromServer: Draft[]): void {
    shown.deleteWhere(({ thread_id }) => !saving.has(thread_id));
    serverTime.clear();
    for (const draft of fromServer) receive(draft, draft.updated_at);
    for (const [threadId, draft] of storage.entries()) edit(threadId, draft);
  }

  /** The drafts that hold anything. */
  const begun = () => shown.values().filter((draft) => !isEmpty(draft));

  return { get, begun, edit, saveBeforeSignOut, receive, reset };
}
