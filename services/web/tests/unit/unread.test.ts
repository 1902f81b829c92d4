import { signal } from '@preact/signals';
import { expect, test } from 'vitest';
import type { Channel, NotificationLevel, ReadState, Thread } from '../../src/api/types';
import type { Unreported } from '../../src/state/readPosition';
import { Table } from '../../src/state/table';
import { createUnread, reportAfterMs } from '../../src/state/unread';
import { byAlex, fakeServer, messageAt, pageOf, pass } from './support';

const report = 'PUT /threads/t/read-state';
const load = 'GET /threads/t/read-state';

/** A state as the server gives it, with a count that stops at 100. */
const stateOf = (last_read_seq: number, last_seq: number, more: Partial<ReadState> = {}): ReadState => ({
  thread_id: 't',
  channel_id: 'c',
  last_read_seq,
  last_seq,
  unread_count: Math.min(last_seq - last_read_seq, 100),
  mention_count: 0,
  ...more,
});

interface Options {
  channel?: Partial<Channel>;
  level?: NotificationLevel;
  state?: ReadState;
  storage?: Map<string, Unreported>;
}

/** A page that has read the one message of the thread `t`, which is the main thread of the channel `c`. */
function openPage({ channel, level = 'mentions', state = stateOf(1, 1), storage = new Map() }: Options = {}) {
  const server = fakeServer();
  const channels = { get: () => ({ id: 'c', kind: 'text', main_thread_id: 't', ...channel }) as Channel };
  const threads = new Table<Thread>();
  const inInbox = signal(true);
  const mayBeInInbox = () => inInbox.value;
  const unread = createUnread({ ...server, channels, threads, levelOf: () => level, mayBeInInbox, storage });
  unread.put(state);
  unread.resume();
  async function see(...message: Parameters<typeof messageAt>) {
    await unread.countMessage(messageAt(...message));
    unread.see('t', [messageAt(...message)]);
  }
  return {
    server,
    unread,
    inInbox,
    threads,
    storage,
    see,
    scrollOver: (first: number, last: number) => unread.see('t', pageOf(first, last).items),
    badge: () => unread.badges.value.get('c'),
    /** The position and the number of unread messages. */
    shown: () => [unread.states.peek('t')?.last_read_seq, unread.states.peek('t')?.unread_count],
  };
}

test('a badge counts mentions once, and leaves out own and deleted messages', async () => {
  const { unread, badge } = openPage();
  await unread.countMessage(messageAt(2, byAlex));
  await unread.countMessage(messageAt(3, { deleted_at: '2030-01-01T00:00:00Z' }));
  expect(badge()).toBeUndefined();
  await unread.countMessage(messageAt(4));
  expect(badge()).toEqual({ unread: true, count: 0 });
  for (const seq of [5, 5]) await unread.countMessage(messageAt(seq, { mention_ids: ['alex'] }));
  expect(badge()).toEqual({ unread: true, count: 1 });
});

test('in a direct conversation every message counts', async () => {
  const { unread, badge } = openPage({ channel: { kind: 'dm' } });
  for (const seq of [2, 3]) await unread.countMessage(messageAt(seq));
  expect(badge()).toEqual({ unread: true, count: 2 });
});

test('a side thread is news only to those who follow it, and only while their inbox leads to it', () => {
  const { unread, badge, inInbox } = openPage({ channel: { main_thread_id: 'main' }, state: stateOf(1, 3) });
  expect(badge()).toBeUndefined();
  unread.put(stateOf(1, 3, { following: true }));
  expect(badge()).toEqual({ unread: true, count: 0 });
  inInbox.value = false;
  expect(badge()).toBeUndefined();
});

test.each(['text', 'dm'] as const)('a muted channel of the kind %s shows only its mentions', async (kind) => {
  const { unread, badge } = openPage({ channel: { kind }, level: 'none', state: stateOf(1, 3, { following: true }) });
  expect(badge()).toBeUndefined();
  await unread.countMessage(messageAt(4, { mention_ids: ['alex'] }));
  expect(badge()).toEqual({ unread: true, count: 1 });
});

test('a forum has no dot for a closed post', () => {
  const channel = { kind: 'forum', main_thread_id: undefined } as const;
  const { threads, badge } = openPage({ channel, state: stateOf(0, 1, { closed: true }) });
  expect(badge()).toBeUndefined();
  threads.set('t', { state: 'open' } as Thread);
  expect(badge()).toEqual({ unread: true, count: 0 });
  threads.set('t', { state: 'closed' } as Thread);
  expect(badge()).toBeUndefined();
});

test('reading 70 of 120 leaves 50, although the server stops counting at 100', async () => {
  const { server, unread, scrollOver, shown } = openPage({ state: stateOf(0, 120, { mention_count: 2 }) });
  scrollOver(1, 69);
  unread.see('t', [messageAt(70, { mention_ids: ['alex'] })]);
  expect([shown(), unread.states.peek('t')?.mention_count]).toEqual([[70, 50], 1]);
  await pass(reportAfterMs);
  expect((await server.take(report)).body).toMatchObject({ last_read_seq: 70 });
});

test('seeing the end or sending reads nothing above, until the gap has been seen too', async () => {
  const { server, see, scrollOver, shown } = openPage({ state: stateOf(10, 50) });
  scrollOver(40, 50);
  await see(51, byAlex);
  await pass(reportAfterMs);
  expect([shown(), await server.waiting()]).toEqual([[10, 40], []]);
  scrollOver(11, 39);
  expect(shown()).toEqual([51, 0]);
});

test('a backlog is marked as read at once', async () => {
  const { server, unread, shown } = openPage({ state: stateOf(0, 5000) });
  unread.markRead('t');
  expect(shown()).toEqual([5000, 0]);
  expect((await server.take(report)).body).toMatchObject({ last_read_seq: 5000 });
});

test('what was read offline is shown and reported by the next page', async () => {
  const first = openPage({ state: stateOf(0, 120) });
  first.scrollOver(1, 70);
  first.unread.report();
  await (await first.server.take(report)).drop();

  const { server, storage, shown } = openPage({ state: stateOf(0, 120), storage: first.storage });
  expect(shown()).toEqual([70, 50]);
  const sent = await server.take(report);
  expect(sent.body).toMatchObject({ last_read_seq: 70 });
  await sent.answer(stateOf(70, 120, { unread_count: 48 }));
  expect([shown(), storage.size]).toEqual([[70, 48], 0]);
});

test('a message that is marked as unread stays so while one looks at it, and is read on the next visit', async () => {
  const { server, unread, scrollOver, shown } = openPage({ state: stateOf(5, 10) });
  scrollOver(6, 10);
  unread.report();
  const earlier = await server.take(report);
  unread.markUnread('t', 8);
  expect(await server.waiting()).toEqual([]);
  await earlier.answer(stateOf(10, 10));
  await unread.receive(stateOf(10, 10));
  scrollOver(6, 10);
  expect(shown()).toEqual([7, 3]);

  await pass(reportAfterMs);
  const mark = await server.take(report);
  expect(mark.body).toMatchObject({ last_read_seq: 7, mark_unread: true });
  await mark.answer(stateOf(7, 10, { unread_marks: 1 }));
  scrollOver(6, 10);
  expect(shown()).toEqual([7, 3]);

  unread.leave('t');
  scrollOver(6, 10);
  unread.report();
  expect((await server.take(report)).body).toEqual({ last_read_seq: 10, unread_marks: 1 });
});

test('a mark on another device voids what was read here before, and holds although the thread is in view', async () => {
  const { server, unread, scrollOver, shown } = openPage({ state: stateOf(5, 10) });
  scrollOver(6, 10);
  await unread.receive(stateOf(2, 10, { unread_marks: 1 }));
  scrollOver(1, 10);
  await pass(reportAfterMs);
  expect([shown(), await server.waiting()]).toEqual([[2, 8], []]);
});

test('a late answer to a report does not undo a mark', async () => {
  const { server, unread, scrollOver, shown } = openPage({ state: stateOf(5, 10) });
  scrollOver(6, 10);
  unread.report();
  const late = await server.take(report);
  await unread.receive(stateOf(2, 10, { unread_marks: 1 }));
  await late.answer(stateOf(10, 10));
  expect(shown()).toEqual([2, 8]);
});

test('a mark that the server ignored for a newer one is sent again if it goes further back', async () => {
  const { server, unread, shown } = openPage({ state: stateOf(10, 10) });
  unread.markUnread('t', 3);
  await (await server.take(report)).answer(stateOf(8, 10, { unread_marks: 1 }));
  await pass(reportAfterMs);
  expect((await server.take(report)).body).toEqual({ last_read_seq: 2, mark_unread: true, unread_marks: 1 });
  expect(shown()).toEqual([2, 8]);
});

test('reading clears the badge at once, and a busy thread is reported once in an interval', async () => {
  const { server, see, badge } = openPage();
  for (let seq = 2; seq <= 11; seq++) {
    expect(await server.waiting()).toEqual([]);
    await see(seq);
    expect(badge()).toBeUndefined();
    await pass(reportAfterMs / 10);
  }
  expect(await server.take(report)).toMatchObject({ body: { last_read_seq: 11 }, keepalive: true });
  await pass(reportAfterMs);
  expect(await server.waiting()).toEqual([]);
});

test('a page that is hidden reports at once', async () => {
  const { server, unread, see } = openPage();
  await see(2);
  unread.report();
  await server.take(report);
  await pass(reportAfterMs);
  expect(await server.waiting()).toEqual([]);
});

test('an own message is reported only along with one of someone else', async () => {
  const { server, see } = openPage();
  await see(2, byAlex);
  await pass(reportAfterMs);
  expect(await server.waiting()).toEqual([]);

  await see(3);
  await see(4, byAlex);
  await pass(reportAfterMs);
  expect((await server.take(report)).body).toMatchObject({ last_read_seq: 3 });
});

test('what another device has reported is not reported again', async () => {
  const { server, unread, see } = openPage();
  await see(2);
  await unread.receive(stateOf(2, 2));
  await pass(reportAfterMs);
  expect(await server.waiting()).toEqual([]);
});

test('a report is repeated after a lost connection, but not after a refusal', async () => {
  const { server, see } = openPage();
  await see(2);
  await pass(reportAfterMs);
  await (await server.take(report)).drop();
  await pass(reportAfterMs);
  await (await server.take(report)).answer({}, 404);
  await pass(reportAfterMs);
  expect(await server.waiting()).toEqual([]);
});

test('a state from the server does not bring back a badge for what is read and not yet reported', async () => {
  const { unread, see, badge } = openPage();
  await see(2);
  unread.put(stateOf(1, 2));
  expect(badge()).toBeUndefined();
  unread.put(stateOf(1, 3));
  await unread.countMessage(messageAt(3));
  expect(unread.states.peek('t')).toEqual(stateOf(2, 3));
});

test('the echo of a report costs no request, although newer messages have come', async () => {
  const { server, unread, see } = openPage();
  await see(2);
  unread.report();
  await (await server.take(report)).answer(stateOf(2, 2));
  await unread.countMessage(messageAt(3));
  await unread.receive(stateOf(2, 2));
  expect([await server.waiting(), unread.states.peek('t')]).toEqual([[], stateOf(2, 3)]);
});

test('another device can mark a thread as unread, and counts that are behind are fetched', async () => {
  const { server, unread } = openPage();
  const marked = { unread_marks: 1 };
  await unread.receive(stateOf(0, 1, marked));
  expect(unread.states.peek('t')).toEqual(stateOf(0, 1, marked));

  await unread.countMessage(messageAt(2));
  void unread.receive(stateOf(1, 1, marked));
  await (await server.take(load)).answer(stateOf(1, 2, marked));
  expect(unread.states.peek('t')).toEqual(stateOf(1, 2, marked));
});

test('a quiet message is unread for nobody', async () => {
  const { unread, badge } = openPage();
  await unread.countMessage(messageAt(2, { quiet: true }));
  expect(badge()).toBeUndefined();
});

test('a trigger that was passed while it was quiet is read again once its run has replied', async () => {
  const { server, unread, see, shown } = openPage();
  const automation = { kind: 'schedule', id: 's', name: 'Digest' } as const;
  await see(2, { ...byAlex, automation, quiet: true });
  const changed = unread.messageChanged(messageAt(2, { ...byAlex, automation }));
  await (await server.take(load)).answer(stateOf(1, 2));
  await changed;
  expect(shown()).toEqual([1, 1]);
  unread.see('t', [messageAt(2, { ...byAlex, automation })]);
  expect(shown()).toEqual([2, 0]);
});

test('reading goes on behind messages that are no longer kept', () => {
  const { unread } = openPage({ state: stateOf(1, 12, { unread_count: 2 }) });
  unread.see('t', pageOf(11, 12).items, 11);
  expect(unread.states.peek('t')).toMatchObject({ last_read_seq: 12, unread_count: 0 });
});

test('expired messages cost a request only if unread ones were among them', async () => {
  const { server, unread } = openPage({ state: stateOf(5, 12) });
  await unread.messagesExpired('t', 6);
  expect(await server.waiting()).toEqual([]);
  void unread.messagesExpired('t', 11);
  await (await server.take(load)).answer(stateOf(5, 12, { unread_count: 2 }));
  expect(unread.states.peek('t')?.unread_count).toBe(2);
});
