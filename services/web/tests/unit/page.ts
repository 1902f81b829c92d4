import { vi } from 'vitest';
import type { Draft, StoredFile } from '../../src/api/types';
import { createDrafts } from '../../src/state/drafts';
import { createEdits } from '../../src/state/edits';
import { createHoldOf } from '../../src/state/holds';
import { createMessages } from '../../src/state/messages';
import { createOutbox } from '../../src/state/outbox';
import { followReferences } from '../../src/state/references';
import { Table } from '../../src/state/table';
import { createTimelines } from '../../src/state/timeline';
import { fakeBrowser } from './browser';
import { fakeServer } from './support';

/** A state of the draft of the thread `t` on the server, at a second of the server's clock. */
export const stateAt = (second: number, content_md: string, revision = `r${second}`): Draft => ({
  thread_id: 't',
  content_md,
  file_ids: [],
  revision,
  updated_at: new Date(second * 1000).toISOString(),
});

/** Opens a page with the stores of all that is unsent, whose snapshot holds these drafts. */
export async function openPage({ browser = fakeBrowser(), snapshot = [] as Draft[] } = {}) {
  const server = fakeServer();
  const { database, close } = browser.openTab(server.signedOut);
  const messages = createMessages(server);
  const timelines = createTimelines({ ...server, messages, putThread: vi.fn(), lastSeqOf: () => 0 });
  const files = new Table<StoredFile>();
  /** What has become of each upload: the id of its file, or `refused`. */
  const uploads = new Table<string>();
  /** The real id of each planned thread. */
  const opened = new Table<string>();
  const mocks = {
    toast: vi.fn(),
    share: vi.fn(),
    putThread: vi.fn(),
    recheckFile: vi.fn(),
    findThreadUnder: vi.fn(() => Promise.resolve<string | undefined>('t')),
    uploadRecording: vi.fn(() => Promise.resolve('sound')),
    forgetRecording: vi.fn(),
  };
  const holdOf = createHoldOf({
    findFile: (id) => files.get(id) ?? 'loading',
    needsPerson: (id) => uploads.get(id) === 'refused',
    isLeftBehind: (id) => files.get(id)?.scope_channel_id === 'elsewhere',
  });
  const drafts = createDrafts({ ...server, database, share: mocks.share });
  const outbox = createOutbox({ ...server, ...mocks, database, drafts, timelines, holdOf });
  drafts.reset(snapshot);
  await database.sync();
  drafts.resume();
  outbox.resume();
  followReferences({
    database,
    drafts,
    outbox,
    fileIdOf: (id) => (uploads.get(id) === 'refused' ? undefined : uploads.get(id)),
    realThreadOf: (id) => opened.get(id),
    moveRecordings: vi.fn(),
  });
  const type = (content_md: string) => drafts.edit('t', { content_md });
  return {
    ...mocks,
    browser,
    server,
    database,
    drafts,
    outbox,
    edits: createEdits({ ...server, database, messages }),
    messages,
    timelines,
    uploads,
    opened,
    type,
    text: () => drafts.get('t').content_md,
    send: (...texts: string[]) => {
      for (const text of texts) {
        type(text);
        outbox.send('t');
      }
    },
    waitingTexts: () => outbox.entries.value.map(({ body }) => body.content_md),
    tell: (id: string, state: Partial<StoredFile>) =>
      files.set(id, { id, original_name: id, upload_state: 'pending', ...state } as StoredFile),
    /** Closes the page at once, without waiting for an answer or for IndexedDB. */
    close: () => {
      close();
      server.signedOut.value = true;
    },
  };
}
