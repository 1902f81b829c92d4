import { expect, test, vi } from 'vitest';
import type { MessageCreate } from '../../src/api/types';
import { createMessages } from '../../src/state/messages';
import { createOutbox, type Outgoing } from '../../src/state/outbox';
import { createTimelines } from '../../src/state/timeline';
import { backOffMs, byAlex, fakeServer, messageAt, pageOf, pass, type Call } from './support';

const post = 'POST /threads/t/messages';
const history = 'GET /threads/t/messages';

function openPage(storage = new Map<string, Outgoing>()) {
  const server = fakeServer();
  const timelines = createTimelines({ ...server, messages: createMessages(server), putThread: vi.fn() });
  const toast = vi.fn();
  const outbox = createOutbox({ ...server, storage, timelines, toast });
  outbox.resume();
  const send = (...texts: string[]) => texts.forEach((content_md) => outbox.send('t', { content_md }));
  const texts = () => outbox.entries.value.map(({ body }) => body.content_md);
  return { server, outbox, storage, timelines, toast, send, texts };
}

function accept(call: Call, seq: number) {
  const { client_msg_id, content_md } = call.body as MessageCreate;
  return call.answer(messageAt(seq, { ...byAlex, client_msg_id, content_md }), 201);
}

test('messages are stored first, and go out one at a time in order', async () => {
  const { server, storage, send, texts } = openPage();
  send('One', 'Two');
  expect(storage.size).toBe(2);
  expect(await server.waiting()).toEqual([post]);

  await accept(await server.take(post), 1);
  expect(texts()).toEqual(['Two']);
  await accept(await server.take(post), 2);
  expect(storage.size).toBe(0);
});

test('after a lost connection the same body goes out again, also from the next page', async () => {
  const { server, outbox, storage, send } = openPage();
  send('Once');
  const first = await server.take(post);
  await first.drop();
  await pass(backOffMs - 1);
  expect([outbox.delayed.value, await server.waiting()]).toEqual([true, []]);

  await pass(1);
  const second = await server.take(post);
  expect(second.body).toEqual(first.body);
  expect((await openPage(new Map(storage)).server.take(post)).body).toEqual(first.body);
  await accept(second, 1);
  expect(outbox.delayed.value).toBe(false);
});

test('a refused message waits with its reason, and holds up no other', async () => {
  const { server, outbox, toast, send } = openPage();
  send('Too long', 'Gone', 'Fine');
  await (await server.take(post)).answer({ detail: 'The text is too long.' }, 413);
  expect(toast).not.toHaveBeenCalled();
  await (await server.take(post)).answer({ detail: 'Not found.' }, 404);
  expect(toast).toHaveBeenCalledOnce();
  await accept(await server.take(post), 1);
  await pass(10 * backOffMs);
  expect(outbox.entries.value.map(({ refusal }) => refusal)).toEqual(['The text is too long.', 'Not found.']);
  expect(await server.waiting()).toEqual([]);
});

test('a message is given up after six faults of the server, and never because of an outage', async () => {
  const { server, outbox, send } = openPage();
  send('Hopeless');
  for (const status of [...Array<number>(10).fill(503), ...Array<number>(6).fill(500)]) {
    expect(outbox.entries.value[0]?.refusal).toBeUndefined();
    await (await server.take(post)).answer({}, status);
    await pass(backOffMs);
  }
  expect(outbox.entries.value[0]?.refusal).toContain('500');
  expect(await server.waiting()).toEqual([]);
});

test('a message that was discarded on its way does not come back with its refusal', async () => {
  const { server, outbox, send, texts } = openPage();
  send('Never mind');
  const call = await server.take(post);
  outbox.discard((call.body as MessageCreate).client_msg_id);
  await call.answer({}, 403);
  expect(texts()).toEqual([]);
});

test('a message stays in view until the timeline holds it and what came before it', async () => {
  const { server, timelines, send, texts } = openPage();
  const timeline = timelines.open('t');
  void timeline.jump();
  await (await server.take(history)).answer(pageOf(1, 1));
  send('Third');
  await accept(await server.take(post), 3);
  expect(texts()).toEqual(['Third']);

  await (await server.take(history)).answer(pageOf(2, 2));
  expect([texts(), timeline.messageIds()]).toEqual([[], ['m1', 'm2', 'm3']]);
});

test('nothing is sent that could not be stored, or once the login has ended', async () => {
  const { server, storage, send } = openPage();
  vi.spyOn(storage, 'set').mockImplementationOnce(() => {
    throw new Error('The quota is exceeded.');
  });
  expect(() => send('Too much')).toThrow('quota');
  server.signedOut.value = true;
  send('Too late');
  expect(await server.waiting()).toEqual([]);
});
