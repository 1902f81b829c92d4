import { expect, test, vi } from 'vitest';
import { createMessages } from '../../src/state/messages';
import { createTimelines } from '../../src/state/timeline';
import { fakeServer, messageAt, pageOf } from './support';

const history = 'GET /threads/t/messages';

/** Opens a thread of `length` messages at its end. */
async function openThread(length: number) {
  const server = fakeServer();
  const messages = createMessages(server);
  const timelines = createTimelines({ ...server, messages, putThread: vi.fn(), lastSeqOf: () => 0 });
  const timeline = timelines.open('t');
  void timeline.jump();
  await (await server.take(history)).answer(pageOf(Math.max(1, length - 49), length));
  return { server, messages, timelines, timeline };
}

test('a thread opens with one page, and again with none', async () => {
  const { server, timelines, timeline } = await openThread(1000);
  expect(timeline).toMatchObject({ window: { value: { first: 951, last: 1000 } }, hasOlder: true, hasNewer: false });
  await timelines.open('t').jump();
  expect(await server.waiting()).toEqual([]);
});

test('an empty thread takes its first message', async () => {
  const { timeline } = await openThread(0);
  timeline.append(messageAt(1));
  expect(timeline.messageIds()).toEqual(['m1']);
});

test('the window slides, and forgets the messages that leave it', async () => {
  const { server, messages, timeline } = await openThread(1000);
  for (let first = 951; first > 751; first -= 50) {
    void timeline.loadOlder();
    const call = await server.take(history);
    expect(call.query.before_seq).toBe(String(first));
    await call.answer(pageOf(first - 50, first - 1, 1000));
  }
  expect([timeline.window.value, timeline.hasNewer]).toEqual([{ first: 751, last: 950 }, true]);
  expect(messages.values()).toHaveLength(200);
});

test('new messages push old ones out only for a reader at the end', async () => {
  const { timeline } = await openThread(50);
  for (let seq = 51; seq <= 210; seq++) timeline.append(messageAt(seq));
  expect(timeline.window.value).toEqual({ first: 11, last: 210 });
  timeline.following = false;
  timeline.append(messageAt(211));
  expect([timeline.window.value, timeline.hasNewer]).toEqual([{ first: 11, last: 210 }, true]);
});

test('a repeated message shows once, and one after a hole waits for the hole to be filled', async () => {
  const { server, timeline } = await openThread(1);
  for (const seq of [2, 2, 4]) timeline.append(messageAt(seq));
  expect([timeline.messageIds(), timeline.hasNewer]).toEqual([['m1', 'm2'], true]);
  void timeline.loadNewer();
  await (await server.take(history)).answer(pageOf(3, 4));
  expect([timeline.messageIds(), timeline.hasNewer]).toEqual([['m1', 'm2', 'm3', 'm4'], false]);
});

test('of two jumps the later one counts, whichever is answered last', async () => {
  const { server, timeline } = await openThread(1000);
  void timeline.jump(100);
  void timeline.jump(500);
  const [slow, quick] = [await server.take(history), await server.take(history)];
  await quick.answer(pageOf(475, 524, 1000));
  await slow.answer(pageOf(75, 124, 1000));
  expect(timeline.window.value).toEqual({ first: 475, last: 524 });
});

test('a slow page does not undo an event that has overtaken it', async () => {
  const { server, messages, timeline } = await openThread(100);
  void timeline.loadOlder();
  const slow = await server.take(history);
  messages.journal.change(() => messages.update('m7', (message) => ({ ...message, pinned: true })));
  await slow.answer(pageOf(1, 50, 100));
  expect(messages.peek('m7')?.pinned).toBe(true);
});

test('only the thirty threads that were opened last keep their messages', async () => {
  const { messages, timelines } = await openThread(3);
  for (let i = 0; i < 29; i++) timelines.open(`other${i}`);
  expect(messages.values()).toHaveLength(3);
  timelines.open('one more');
  expect([timelines.held('t'), messages.values()]).toEqual([undefined, []]);
});

test('paging upwards ends at the oldest message that is kept', async () => {
  const { server, timeline } = await openThread(1000);
  void timeline.loadOlder();
  await (await server.take(history)).answer({ ...pageOf(940, 950, 1000), has_more_before: false });
  expect([timeline.oldest.value, timeline.hasOlder]).toEqual([940, false]);
});

test('paging upwards ends when all before the window has gone unnoticed', async () => {
  const { server, timeline } = await openThread(1000);
  void timeline.loadOlder();
  await (await server.take(history)).answer({ items: [], has_more_before: false, has_more_after: true });
  expect([timeline.window.value, timeline.hasOlder]).toEqual([{ first: 951, last: 1000 }, false]);
});

test('expired messages leave the window, and a slow page does not bring them back', async () => {
  const { server, messages, timeline } = await openThread(100);
  void timeline.loadOlder();
  const slow = await server.take(history);
  timeline.expire(99);
  await slow.answer(pageOf(1, 50, 100));
  expect([timeline.messageIds(), timeline.hasOlder]).toEqual([['m99', 'm100'], false]);
  expect(messages.values()).toHaveLength(2);
});

test('a window that has expired as a whole goes on with what is kept', async () => {
  const { server, timeline } = await openThread(100);
  timeline.following = false;
  timeline.append(messageAt(300));
  timeline.expire(290);
  expect([timeline.messageIds(), timeline.hasNewer]).toEqual([[], true]);
  void timeline.loadNewer();
  expect((await server.take(history)).query.after_seq).toBe('289');
});

test('a thread of which nothing is left opens empty, and takes the next message', async () => {
  const server = fakeServer();
  const dependencies = { ...server, messages: createMessages(server), putThread: vi.fn(), lastSeqOf: () => 70 };
  const timeline = createTimelines(dependencies).open('t');
  void timeline.jump();
  await (await server.take(history)).answer(pageOf(1, 0));
  expect([timeline.oldest.value, timeline.hasOlder, timeline.hasNewer]).toEqual([71, false, false]);
  timeline.append(messageAt(71));
  expect(timeline.messageIds()).toEqual(['m71']);
});
