import { signal } from '@preact/signals';
import { expect, test, vi } from 'vitest';
import { ApiError } from '../../src/api/client';
import type { Part } from '../../src/api/putPart';
import { loadHashing, silenceMs } from '../../src/state/transfer';
import { createUploads, graceMs, lookMs, type Upload, type UploadStorage } from '../../src/state/uploads';
import { backOffMs, fakeServer, pass, settle } from './support';

await loadHashing();

/** Reading a Blob takes a few turns of the event loop. */
async function work(ms = 0): Promise<void> {
  await pass(ms);
  for (let turn = 0; turn < 20; turn++) await settle();
}

/** Has three parts of four bytes. */
const report = () => new File(['aaaabbbbcc'], 'report.txt');

/** The storage of one browser, and the tabs that are open in it. */
function browser({ keepsBytes = true, keepsRecords = true } = {}) {
  const records = new Map<string, Upload>();
  const bytes = new Map<string, Blob>();
  const answering = new Set<string>();
  const when = (works: boolean, write: () => void) =>
    works ? Promise.resolve().then(write) : Promise.reject(new DOMException('Full', 'QuotaExceededError'));
  const storage: UploadStorage = {
    ids: () => Promise.resolve([...records.keys()]),
    read: (id) => Promise.resolve().then(() => records.get(id)),
    update: (id, change) => when(keepsRecords, () => void records.set(id, change(records.get(id)))),
    readBytes: (id) => Promise.resolve(bytes.get(id)),
    keepBytes: (id, file) => when(keepsBytes, () => void bytes.set(id, file)),
    delete: (id) => when(true, () => [records, bytes].forEach((held) => held.delete(id))),
  };
  const wanted = signal<string[]>([]);

  function openTab(tab: string) {
    const server = fakeServer();
    const toast = vi.fn();
    const parts: (Part & { signal: AbortSignal; progress: (bytes: number) => void; end: (status: number) => void })[] =
      [];
    answering.add(tab);
    const uploads = createUploads({
      ...server,
      storage,
      toast,
      limits: signal({ max_upload_bytes: 1024, max_attachments: 10, max_content_bytes: 100 }),
      tabs: { id: tab, answers: (other) => Promise.resolve(answering.has(other)) },
      putFile: vi.fn(),
      putPart: (part, signal, progress) =>
        new Promise((resolve, reject) => {
          const end = (status: number) => (status === 200 ? resolve() : reject(new ApiError(status)));
          signal.addEventListener('abort', () => end(0));
          parts.push({ ...part, signal, progress, end });
        }),
    });
    uploads.follow(() => wanted.value);

    async function answer(line: string, body?: unknown, status?: number): Promise<void> {
      await work();
      await (await server.take(line)).answer(body, status);
      await work();
    }

    return {
      uploads,
      server,
      toast,
      parts,
      answer,
      attach(file: File): string {
        const [id = ''] = uploads.add([file], 'c', 0);
        wanted.value = [...wanted.value, id];
        return id;
      },
      opens: (file_id: string, channel = 'c') =>
        answer(`POST /channels/${channel}/uploads`, { file_id, part_size_bytes: 4 }),
      has: (file_id: string, ...numbers: number[]) =>
        answer(`GET /uploads/${file_id}`, {
          file_id,
          part_size_bytes: 4,
          completed_parts: numbers.map((part_number) => ({ part_number })),
        }),
      completes: (id: string) => answer(`POST /uploads/${id}/complete`, { id }),
      /** Confirms parts until no more come, and says which they were. */
      async confirm(most = Infinity): Promise<string[]> {
        const confirmed = [];
        for (let part; confirmed.length < most && (part = parts.shift());) {
          confirmed.push(`${part.fileId}/${part.number} ${await part.bytes.text()}`);
          part.end(200);
          await work();
        }
        return confirmed;
      },
      freeze: () => answering.delete(tab),
      close() {
        answering.delete(tab);
        server.signedOut.value = true;
      },
    };
  }

  return { openTab, wanted, records, bytes };
}

test('the same file attached twice has two sessions, and removing one leaves the other', async () => {
  const { openTab, wanted, records, bytes } = browser();
  const tab = openTab('a');
  const [first, second] = [tab.attach(report()), tab.attach(report())];
  await tab.opens('f1');
  await tab.opens('f2');
  expect(records.get(first)?.sessionKey).not.toBe(records.get(second)?.sessionKey);
  wanted.value = [second];
  expect(tab.parts.shift()?.signal.aborted).toBe(true);
  await work(graceMs);
  await tab.answer('DELETE /uploads/f1');
  expect(await tab.confirm()).toEqual(['f2/1 aaaa', 'f2/2 bbbb', 'f2/3 cc']);
  await tab.completes('f2');
  expect(tab.uploads.fileIdOf(second)).toBe('f2');

  wanted.value = ['f2'];
  await work(graceMs);
  expect([records.size, bytes.size, await tab.server.waiting()]).toEqual([0, 0, []]);
});

test('an upload goes on after a reload, with the missing parts', async () => {
  const { openTab } = browser();
  const before = openTab('a');
  const id = before.attach(report());
  await before.opens('f');
  await before.confirm(1);
  before.close();

  const after = openTab('b');
  await after.has('f', 1);
  expect(await after.confirm()).toEqual(['f/2 bbbb', 'f/3 cc']);
  await after.completes('f');
  expect(after.uploads.fileIdOf(id)).toBe('f');
});

async function reloadWithoutBytes() {
  const { openTab } = browser({ keepsBytes: false });
  const before = openTab('a');
  const id = before.attach(report());
  await before.opens('f');
  await before.confirm(1);
  expect(before.uploads.get(id)?.onlyInMemory).toBe(true);
  before.close();
  const tab = openTab('b');
  await work();
  expect(tab.uploads.get(id)).toMatchObject({ name: 'report.txt', phase: 'missing' });
  expect(tab.uploads.needsPerson(id)).toBe(true);
  return { tab, id };
}

test('a file that could not be kept is asked for, and only its missing parts are sent', async () => {
  const { tab, id } = await reloadWithoutBytes();
  tab.uploads.resume(id, 'c', report());
  await tab.has('f', 1);
  expect(await tab.confirm()).toEqual(['f/2 bbbb', 'f/3 cc']);
});

test('another file in the place of a missing one is never mixed with its parts', async () => {
  const { tab, id } = await reloadWithoutBytes();
  tab.uploads.resume(id, 'c', new File(['xxxxbbbbcc'], 'report.txt'));
  await tab.answer('DELETE /uploads/f');
  await tab.opens('g');
  expect(await tab.confirm()).toEqual(['g/1 xxxx', 'g/2 bbbb', 'g/3 cc']);
});

test('without any storage an upload still arrives, and after a reload it is asked for', async () => {
  const { openTab } = browser({ keepsBytes: false, keepsRecords: false });
  const before = openTab('a');
  const id = before.attach(report());
  await before.opens('f');
  await before.confirm();
  await before.completes('f');
  expect(before.uploads.fileIdOf(id)).toBe('f');
  const after = openTab('b');
  await work(lookMs);
  expect(after.uploads.needsPerson(id)).toBe(true);
});

test('only one tab sends, the others show it, and one of them takes over from a frozen tab', async () => {
  const { openTab } = browser();
  const [a, b, c] = [openTab('a'), openTab('b'), openTab('c')];
  const id = a.attach(report());
  await a.opens('f');
  await a.confirm(1);
  await work(lookMs);
  expect(b.uploads.get(id)).toMatchObject({ phase: 'sending', sentBytes: 4 });
  expect([await b.server.waiting(), await c.server.waiting()]).toEqual([[], []]);

  a.freeze();
  await work(lookMs);
  await b.has('f', 1);
  expect(await c.server.waiting()).toEqual([]);
  expect(await a.confirm()).toEqual(['f/2 bbbb']);
  await b.confirm();
  await b.completes('f');
  await work(lookMs);
  expect([a, b, c].map((tab) => tab.uploads.fileIdOf(id))).toEqual(['f', 'f', 'f']);
  expect(await a.server.waiting()).toEqual([]);
});

test('a silent connection pauses an upload, which then resumes, and a slow one does not', async () => {
  const tab = browser().openTab('a');
  const id = tab.attach(report());
  await tab.opens('f');
  const part = tab.parts.shift();
  await work(silenceMs - 1);
  part?.progress(1);
  await work(silenceMs - 1);
  expect(tab.uploads.get(id)?.phase).toBe('sending');
  await work(1);
  expect([tab.uploads.get(id)?.phase, part?.signal.aborted]).toEqual(['paused', true]);

  await work(backOffMs);
  await tab.server.take('GET /uploads/f');
  await work(2 * silenceMs);
  await work(backOffMs);
  await tab.has('f');
  expect(await tab.confirm()).toHaveLength(3);
  await tab.completes('f');
  expect(tab.uploads.fileIdOf(id)).toBe('f');
});

test('a session that has expired is replaced', async () => {
  const tab = browser().openTab('a');
  tab.attach(report());
  await tab.opens('f');
  await tab.confirm(1);
  tab.parts.shift()?.end(410);
  await work();
  await work(backOffMs);
  await tab.opens('g');
  expect(await tab.confirm()).toEqual(['g/1 aaaa', 'g/2 bbbb', 'g/3 cc']);
});

test('a refused upload waits for the person, and then goes to where its thread is now', async () => {
  const tab = browser().openTab('a');
  const id = tab.attach(report());
  await tab.answer('POST /channels/c/uploads', { code: 'not_found' }, 404);
  await work(10 * backOffMs);
  expect([tab.uploads.get(id)?.phase, await tab.server.waiting()]).toEqual(['refused', []]);
  tab.uploads.resume(id, 'd');
  tab.uploads.resume(id, 'd');
  await tab.opens('f', 'd');
  expect([await tab.confirm(), await tab.server.waiting()]).toEqual([
    ['f/1 aaaa', 'f/2 bbbb', 'f/3 cc'],
    ['POST /uploads/f/complete'],
  ]);
});

test('a file that is too large, an empty one and an eleventh are refused at once', async () => {
  const { uploads, toast, server } = browser().openTab('a');
  expect(uploads.add([new File([new Uint8Array(1025)], 'film.mp4'), new File([], 'Photos')], 'c', 0)).toEqual([]);
  expect(toast).toHaveBeenLastCalledWith(
    'film.mp4 is too large. A file can have up to 1 KiB. Photos is empty. If it is a folder, zip it first.',
  );
  expect(uploads.add([new File([new Uint8Array(1024)], 'tenth.bin'), report()], 'c', 9)).toHaveLength(1);
  expect(toast).toHaveBeenLastCalledWith('A message can have up to 10 files, so report.txt was left out.');
  expect(await server.waiting()).toEqual([]);
});

test('a folder that claims a size is refused at its first byte, before any request', async () => {
  const tab = browser().openTab('a');
  const folder = report();
  folder.slice = () => {
    throw new DOMException('A directory', 'NotFoundError');
  };
  const id = tab.attach(folder);
  await work();
  expect([tab.uploads.get(id)?.note, await tab.server.waiting()]).toEqual([expect.stringContaining('zip it'), []]);
});

test('an upload outlasts a short gap between two references, and what a closed tab left is deleted', async () => {
  const { openTab, wanted, records, bytes } = browser();
  const before = openTab('a');
  const id = before.attach(report());
  await before.opens('f');
  wanted.value = [];
  await work(graceMs - 1);
  wanted.value = [id];
  await before.has('f');
  await work(graceMs);
  expect([bytes.size, await before.server.waiting()]).toEqual([1, []]);

  before.close();
  wanted.value = [];
  const after = openTab('b');
  await work();
  await work(graceMs);
  await after.answer('DELETE /uploads/f');
  expect([records.size, bytes.size]).toEqual([0, 0]);
});
