import { signal } from '@preact/signals';
import { expect, test, vi } from 'vitest';
import type { Channel, ReadState, Thread } from '../../src/api/types';
import { passImported } from '../../src/imports/passImported';
import { calmMs, createImports, restMs } from '../../src/imports/store';
import { createMessages } from '../../src/state/messages';
import { Table } from '../../src/state/table';
import { createTimelines } from '../../src/state/timeline';
import { createUnread } from '../../src/state/unread';
import { backOffMs, fakeServer, messageAt, pageOf, pass } from './support';

const history = 'GET /threads/t/messages';
const readState = 'GET /threads/t/read-state';
const report = 'PUT /threads/t/read-state';
const snapshot = 'GET /sync/snapshot';

const stateOf = (last_read_seq: number, last_seq: number, unread_count = 0): ReadState => ({
  thread_id: 't',
  channel_id: 'c',
  last_read_seq,
  last_seq,
  unread_count,
  mention_count: 0,
});

/** A page on which all messages up to `importedTo` are imported. */
function importedPage(first: number, last: number, end = last, importedTo = end) {
  const page = pageOf(first, last, end);
  const imported = { origin: 'import', quiet: true } as const;
  return { ...page, items: page.items.map((item) => (item.thread_seq > importedTo ? item : { ...item, ...imported })) };
}

/** A page that shows the channel `c`, and has read the three messages of its main thread `t`. */
async function openChannel() {
  const server = fakeServer();
  const channels = new Table<Channel>();
  channels.set('c', { id: 'c', kind: 'text', main_thread_id: 't' } as Channel);
  const messages = createMessages(server);
  const stores = { ...server, channels, messages, threads: new Table<Thread>(), putThread: vi.fn() };
  const timelines = createTimelines({ ...stores, lastSeqOf: () => 0 });
  const unread = createUnread({ ...stores, levelOf: () => 'mentions', mayBeInInbox: () => true, storage: new Map() });
  const view = { visibleThreads: signal(['t']), listsChanged: vi.fn() };
  const imports = createImports({ ...stores, ...view, timelines, unread });
  const timeline = timelines.open('t');
  unread.put(stateOf(3, 3));
  void timeline.jump();
  await (await server.take(history)).answer(pageOf(1, 3));

  /** Answers the next request, and returns what it has asked. */
  async function answer(line: string, body: unknown) {
    const call = await server.take(line);
    await call.answer(body);
    return call;
  }
  return { ...view, server, messages, timelines, timeline, unread, imports, answer };
}

test('a reader at the end stays at the end, and a burst of events shares one more round', async () => {
  const { server, timeline, imports, answer, listsChanged } = await openChannel();
  for (let i = 0; i < 40; i++) imports.changed('c');
  expect((await answer(history, importedPage(801, 1000))).query).toEqual({ limit: '200' });
  await answer(readState, stateOf(3, 1000));
  expect(await server.waiting()).toEqual([]);

  await pass(restMs);
  await answer(history, importedPage(39_801, 40_000));
  await answer(readState, stateOf(3, 40_000));
  await pass(restMs);
  expect([timeline.window.value, timeline.hasNewer]).toEqual([{ first: 39_801, last: 40_000 }, false]);
  expect([await server.waiting(), listsChanged.mock.calls]).toEqual([[], [['c'], ['c']]]);
});

test('a reader further up keeps their place, and sees what the import has changed there', async () => {
  const { messages, timeline, imports, answer } = await openChannel();
  timeline.following = false;
  imports.changed('c');
  const page = pageOf(1, 200, 1000);
  page.items[0] = messageAt(1, { content_md: 'Now with its file' });
  expect((await answer(history, page)).query.after_seq).toBe('0');
  expect([timeline.window.value, timeline.hasNewer]).toEqual([{ first: 1, last: 200 }, true]);
  expect(messages.peek('m1')?.content_md).toBe('Now with its file');
});

test('channels that are not on the screen are forgotten, and cost one request together', async () => {
  const { server, messages, timelines, unread, imports, visibleThreads, answer } = await openChannel();
  visibleThreads.value = [];
  imports.changed('c');
  for (let i = 0; i < 200; i++) {
    imports.changed(`other${i}`);
    await pass(300);
  }
  expect([timelines.held('t'), messages.values(), await server.waiting()]).toEqual([undefined, [], []]);
  await pass(calmMs);
  await answer(snapshot, { read_states: [stateOf(1000, 1000)] });
  expect([unread.states.peek('t'), await server.waiting()]).toEqual([stateOf(1000, 1000), []]);
});

test('a round that fails is tried again', async () => {
  const { server, timeline, imports, answer } = await openChannel();
  imports.changed('c');
  for (const line of [history, readState]) await (await server.take(line)).drop();
  await pass(backOffMs);
  await answer(history, importedPage(1, 9));
  expect(timeline.window.value).toEqual({ first: 1, last: 9 });
});

test('a new message after imported ones leaves no hole, and is read when it is seen', async () => {
  const { server, timeline, unread, imports, answer } = await openChannel();
  await imports.fillGapBefore(messageAt(4));
  expect(await server.waiting()).toEqual([]);

  const filled = imports.fillGapBefore(messageAt(9001));
  const end = importedPage(8802, 9001, 9001, 9000);
  await answer(history, end);
  await answer(readState, stateOf(3, 9001, 1));
  await answer(history, importedPage(4, 203, 9001));
  await answer(history, end);
  expect((await answer(report, stateOf(9000, 9001, 1))).body).toEqual({ last_read_seq: 9000, unread_marks: 0 });
  await filled;
  expect([timeline.messageIds().length, timeline.hasNewer]).toEqual([200, false]);
  unread.see('t', [messageAt(9001)]);
  expect(unread.states.peek('t')?.unread_count).toBe(0);
});

test('what is unread above imported messages stays unread', async () => {
  const { server, unread, answer } = await openChannel();
  unread.put(stateOf(2, 9001, 2));
  const first = passImported({ ...server, unread }, 't');
  await answer(history, pageOf(3, 202, 9001));
  expect([await first, await server.waiting()]).toEqual([3, []]);
});

test('more unread messages than the server counts are all found', async () => {
  const { server, unread, answer } = await openChannel();
  unread.put(stateOf(3, 9300, 100));
  const first = passImported({ ...server, unread }, 't');
  await answer(history, importedPage(4, 203, 9300));
  await answer(history, pageOf(9101, 9300));
  await answer(history, importedPage(8901, 9100, 9300, 9000));
  await answer(report, stateOf(9000, 9300, 100));
  expect(await first).toBe(9001);
});
