import { expect, test, vi } from 'vitest';
import { ApiError } from '../../src/api/client';
import type { MessageCreate, StoredFile } from '../../src/api/types';
import { createMessages } from '../../src/state/messages';
import { createOutbox, type Outgoing } from '../../src/state/outbox';
import { Table } from '../../src/state/table';
import { createTimelines } from '../../src/state/timeline';
import { backOffMs, byAlex, fakeServer, messageAt, pageOf, pass, type Call } from './support';

const post = 'POST /threads/t/messages';
const history = 'GET /threads/t/messages';

function openPage(storage = new Map<string, Outgoing>()) {
  const server = fakeServer();
  const timelines = createTimelines({ ...server, messages: createMessages(server), putThread: vi.fn() });
  const toast = vi.fn();
  const files = new Table<StoredFile>();
  const recorded = { uploadRecording: vi.fn(() => Promise.resolve('sound')), forgetRecording: vi.fn() };
  const findFile = (id: string) => files.get(id) ?? 'loading';
  const outbox = createOutbox({ ...server, ...recorded, storage, timelines, toast, findFile });
  const tell = (id: string, state: Partial<StoredFile>) =>
    files.set(id, { id, original_name: id, upload_state: 'pending', ...state } as StoredFile);
  outbox.resume();
  const send = (...texts: string[]) => texts.forEach((content_md) => outbox.send('t', { content_md }));
  const texts = () => outbox.entries.value.map(({ body }) => body.content_md);
  return { server, outbox, storage, timelines, toast, send, texts, tell, ...recorded };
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

const checked = { upload_state: 'complete' } as const;
const recording = { id: 'r', threadId: 't', channelId: 'c', type: 'audio/webm', durationMs: 4200 };

test('a photo waits for its check and keeps its place, while other threads and other files go on', async () => {
  const { server, outbox, send, tell } = openPage();
  tell('trip.HEIC', {});
  tell('report.pdf', {});
  outbox.send('t', { content_md: 'Photo', attachment_file_ids: ['trip.HEIC'] });
  send('Look at that');
  outbox.send('u', { attachment_file_ids: ['report.pdf'] });
  await accept(await server.take('POST /threads/u/messages'), 1);
  expect(await server.waiting()).toEqual([]);

  tell('trip.HEIC', checked);
  const photo = await server.take(post);
  expect(photo.body).toMatchObject({ content_md: 'Photo' });
  await accept(photo, 1);
  expect((await server.take(post)).body).toMatchObject({ content_md: 'Look at that' });
});

test.each([checked, { wait_reason: 'No scanner.' }])('a marked file waits for a decision: %o', async (state) => {
  const first = openPage();
  first.outbox.send('t', { attachment_file_ids: ['trip.mov'] });
  const { server, outbox, send, tell } = openPage(new Map(first.storage));
  send('Something else');
  expect(await server.waiting()).toEqual([]);
  tell('trip.mov', { ...state, location_may_remain: true });
  await accept(await server.take(post), 1);
  await pass(10 * backOffMs);
  expect(await server.waiting()).toEqual([]);

  for (const entry of outbox.entries.value) {
    expect(outbox.holdOf(entry)?.note).toContain('trip.mov may reveal a location');
    outbox.enqueue({ ...entry, locationAccepted: true });
  }
  expect((await server.take(post)).body).toMatchObject({ attachment_file_ids: ['trip.mov'] });
});

test('a recording is uploaded, waits for its check, and is forgotten only once it is sent', async () => {
  const { server, outbox, send, tell, texts, uploadRecording, forgetRecording } = openPage();
  uploadRecording.mockRejectedValueOnce(new ApiError(0));
  outbox.send('t', { content_md: 'Caption' }, recording);
  await pass(backOffMs);
  tell('sound', { wait_reason: 'No scanner.' });
  send('Not held up');
  await accept(await server.take(post), 1);
  expect([texts(), await server.waiting()]).toEqual([['Caption'], []]);

  tell('sound', checked);
  const early = await server.take(post);
  await early.answer({ reason: 'file_not_ready' }, 409);
  expect([outbox.delayed.value, outbox.entries.value[0]?.refusal]).toEqual([false, undefined]);
  await pass(backOffMs);
  const again = await server.take(post);
  expect(again.body).toEqual(early.body);
  expect(again.body).toMatchObject({
    client_msg_id: 'r',
    kind: 'voice',
    duration_ms: 4200,
    attachment_file_ids: ['sound'],
  });
  expect(forgetRecording).not.toHaveBeenCalled();
  await accept(again, 2);
  expect(forgetRecording.mock.calls).toEqual([['r']]);
  expect(uploadRecording).toHaveBeenCalledTimes(2);
});

test.each([429, 503])('a recording whose upload keeps getting %i lets the other messages go', async (status) => {
  const { server, outbox, send, uploadRecording, forgetRecording } = openPage();
  uploadRecording.mockRejectedValue(new ApiError(status));
  outbox.send('t', {}, recording);
  send('Not held up');
  await pass(10 * backOffMs);
  await accept(await server.take(post), 1);
  expect(outbox.stuck.value.map((entry) => entry.recording)).toEqual([recording]);
  expect(forgetRecording).not.toHaveBeenCalled();
});

test('a refused recording is kept, and uploaded anew when it is sent again', async () => {
  const { server, outbox, tell, uploadRecording, forgetRecording } = openPage();
  tell('sound', checked);
  tell('fresh', checked);
  outbox.send('t', {}, recording);
  await (await server.take(post)).answer({ reason: 'file_not_attachable' }, 409);
  uploadRecording.mockResolvedValueOnce('fresh');
  outbox.entries.value.forEach(outbox.retry);
  expect((await server.take(post)).body).toMatchObject({ client_msg_id: 'r', attachment_file_ids: ['fresh'] });
  expect(forgetRecording).not.toHaveBeenCalled();
});
