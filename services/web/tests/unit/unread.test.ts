import { expect, test, vi } from 'vitest';
import type { Channel, ReadState } from '../../src/api/types';
import { createUnread, reportAfterMs } from '../../src/state/unread';
import { byAlex, fakeServer, messageAt, pass } from './support';

const report = 'PUT /threads/t/read-state';
const load = 'GET /threads/t/read-state';

const stateOf = (last_read_seq: number, last_seq: number): ReadState => ({
  thread_id: 't',
  channel_id: 'c',
  last_read_seq,
  last_seq,
  unread_count: last_seq - last_read_seq,
  mention_count: 0,
});

/** A page that has read the one message of the thread `t`, which is the main thread of the channel `c`. */
function openPage(channel: Partial<Channel> = {}) {
  const server = fakeServer();
  const channels = { get: () => ({ kind: 'text', main_thread_id: 't', ...channel }) as Channel };
  const unread = createUnread({ ...server, channels, loadThread: vi.fn(), loadMessage: vi.fn() });
  unread.put(stateOf(1, 1));
  async function see(...message: Parameters<typeof messageAt>) {
    await unread.countMessage(messageAt(...message));
    unread.markRead(messageAt(...message));
  }
  return { server, unread, see, badge: () => unread.badges.value.get('c') };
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
  const { unread, badge } = openPage({ kind: 'dm' });
  for (const seq of [2, 3]) await unread.countMessage(messageAt(seq));
  expect(badge()).toEqual({ unread: true, count: 2 });
});

test('a side thread is news only to those who have opened it', () => {
  const { unread, badge } = openPage({ main_thread_id: 'main' });
  unread.put(stateOf(0, 2));
  expect([badge()?.unread, unread.ownThreads.value]).toEqual([false, []]);
  unread.put(stateOf(1, 2));
  expect([badge()?.unread, unread.ownThreads.value]).toEqual([true, [stateOf(1, 2)]]);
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

test('an own message is reported only if something unread is before it', async () => {
  const { server, unread, see } = openPage();
  await see(2, byAlex);
  await pass(reportAfterMs);
  expect(await server.waiting()).toEqual([]);

  await unread.countMessage(messageAt(3));
  await see(4, byAlex);
  await pass(reportAfterMs);
  expect((await server.take(report)).body).toEqual({ last_read_seq: 4 });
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
  await unread.receive(stateOf(0, 1));
  expect(unread.states.peek('t')).toEqual(stateOf(0, 1));

  await unread.countMessage(messageAt(2));
  void unread.receive(stateOf(1, 1));
  await (await server.take(load)).answer(stateOf(1, 2));
  expect(unread.states.peek('t')).toEqual(stateOf(1, 2));
});
