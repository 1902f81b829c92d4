import { signal } from '@preact/signals';
import { describe, expect, test } from 'vitest';
import type { Draft } from '../../src/api/types';
import { createDrafts, maxUnsavedMs, pauseMs, type UnsavedDraft } from '../../src/state/drafts';
import { backOffMs, byAlex, fakeServer, messageAt, pass } from './support';

const put = 'PUT /threads/t/draft';
const remove = 'DELETE /threads/t/draft';
const list = 'GET /me/drafts';
const history = 'GET /threads/t/messages';

/** A state of the draft on the server, at a second of the server's clock. */
const stateAt = (second: number, content_md: string): Draft => ({
  thread_id: 't',
  content_md,
  file_ids: [],
  updated_at: new Date(second * 1000).toISOString(),
});

let pages = 0;

/** Opens a page whose snapshot holds these drafts, in a browser with this storage whose other tabs may answer. */
function openPage({
  storage = new Map<string, UnsavedDraft>(),
  snapshot = [] as Draft[],
  online = true,
  othersAnswer = false,
} = {}) {
  const server = fakeServer();
  const live = signal(online);
  const tabs = { id: `page${++pages}`, answers: () => Promise.resolve(othersAnswer) };
  const drafts = createDrafts({ ...server, storage, live, tabs, newestSeq: () => (live.value ? 7 : undefined) });
  drafts.reset(snapshot);
  void drafts.restore();
  const type = (content_md: string) => drafts.edit('t', { content_md });
  return { server, drafts, storage, live, type, text: () => drafts.get('t').content_md };
}

describe('saving', () => {
  test('waits for a pause in typing, and keeps each key in the browser meanwhile', async () => {
    const { server, storage, type } = openPage();
    for (let length = 1; length <= 100; length++) {
      await pass(200);
      type('a'.repeat(length));
      expect(storage.get('t')?.content_md).toHaveLength(length);
    }
    await pass(pauseMs - 1);
    expect(await server.waiting()).toEqual([]);

    await pass(1);
    const save = await server.take(put);
    expect(save.body).toEqual({ content_md: 'a'.repeat(100), file_ids: [] });
    await save.answer(stateAt(1, 'a'.repeat(100)));
    await pass(maxUnsavedMs);
    expect(await server.waiting()).toEqual([]);
    expect(storage.size).toBe(0);
  });

  test('does not wait for ever for someone who never pauses', async () => {
    const { server, type } = openPage();
    for (let ms = 0; ms < maxUnsavedMs; ms += 500) {
      expect(await server.waiting()).toEqual([]);
      type(`after ${ms}`);
      await pass(500);
    }
    expect(await server.waiting()).toEqual([put]);
  });

  test('happens at once on request, and then not again', async () => {
    const { server, drafts, type } = openPage();
    type('Half');
    void drafts.saveAll();
    await (await server.take(put)).answer(stateAt(1, 'Half'));
    await drafts.save('t');
    await pass(pauseMs);
    expect(await server.waiting()).toEqual([]);
  });

  test('is repeated with the newest text after a lost connection, but not after a refusal', async () => {
    const { server, storage, type, text } = openPage();
    type('Half');
    await pass(pauseMs);
    await (await server.take(put)).drop();
    type('Half a thought');
    await pass(backOffMs);
    await (await server.take(list)).answer({ items: [] });
    const again = await server.take(put);
    expect(again.body).toMatchObject({ content_md: 'Half a thought' });

    await again.answer({}, 413);
    await pass(maxUnsavedMs);
    expect(await server.waiting()).toEqual([]);
    expect([text(), storage.get('t')?.content_md]).toEqual(['Half a thought', 'Half a thought']);
  });

  test('goes on when the storage of the browser is full', async () => {
    const { server, storage, type } = openPage();
    type('Short');
    storage.set = () => {
      throw new Error('The quota is exceeded.');
    };
    type('Short no more');
    expect(storage.size).toBe(0);
    await pass(pauseMs);
    expect((await server.take(put)).body).toMatchObject({ content_md: 'Short no more' });
  });

  test('outlives a closing page, even behind a write that is under way', async () => {
    const { server, drafts, type } = openPage();
    type('Half');
    await pass(pauseMs);
    drafts.saveBeforeClosing();
    expect((await server.take(put)).keepalive).toBe(true);
    expect(await server.waiting()).toEqual([]);

    type('Half a thought');
    drafts.saveBeforeClosing();
    expect(await server.take(put)).toMatchObject({ body: { content_md: 'Half a thought' }, keepalive: true });
  });

  test('does not ask a long draft to outlive the page, which browsers refuse', async () => {
    const { server, type } = openPage();
    type('語'.repeat(22_000));
    await pass(pauseMs);
    expect((await server.take(put)).keepalive).toBe(false);
  });

  test('before signing out tells how many drafts it could not save in time', async () => {
    const { drafts, type } = openPage();
    type('Half');
    const left = drafts.saveBeforeSignOut();
    await pass(5000);
    expect(await left).toBe(1);
  });
});

describe('a sent message', () => {
  test('costs no request if it was never saved', async () => {
    const { server, storage, type } = openPage();
    type('Quick');
    type('');
    await pass(maxUnsavedMs);
    expect(await server.waiting()).toEqual([]);
    expect(storage.size).toBe(0);
  });

  test('is deleted after the save that is under way, whose echo does not bring it back', async () => {
    const { server, drafts, type, text } = openPage();
    type('Sent');
    await pass(pauseMs);
    const save = await server.take(put);
    type('');
    expect(await server.waiting()).toEqual([]);

    await save.answer(stateAt(1, 'Sent'));
    await (await server.take(remove)).answer();
    drafts.receive(stateAt(1, 'Sent'));
    expect(text()).toBe('');
  });

  test('is deleted although the answer to its save was lost', async () => {
    const { server, type } = openPage();
    type('Sent');
    await pass(pauseMs);
    await (await server.take(put)).drop();
    type('');
    await (await server.take(list)).answer({ items: [stateAt(1, 'Sent')] });
    expect(await server.waiting()).toEqual([remove]);
  });

  test('is deleted by the next page if this one could not', async () => {
    const snapshot = [stateAt(1, 'Sent')];
    const { storage, type } = openPage({ snapshot, online: false });
    type('');
    expect(JSON.stringify([...storage])).not.toContain('Sent');

    const next = openPage({ storage, snapshot });
    expect(await next.server.waiting()).toEqual([remove]);
    expect(next.text()).toBe('');
  });

  test('is deleted again if a save that had timed out arrives after all', async () => {
    const { server, drafts, type, text } = openPage();
    type('Sent');
    await pass(pauseMs);
    const save = await server.take(put);
    type('');
    await save.drop();
    await (await server.take(list)).answer({ items: [] });
    await (await server.take(remove)).answer();
    drafts.receive(stateAt(1, 'Sent'));
    expect([text(), await server.waiting()]).toEqual(['', [remove]]);
  });
});

describe('states from the server', () => {
  test('are shown unless they are older, and may share their time', () => {
    const { drafts, text } = openPage({ snapshot: [stateAt(2, 'Second')] });
    drafts.receive(stateAt(1, 'First'));
    expect(text()).toBe('Second');
    drafts.receive(stateAt(2, ''));
    expect(drafts.begun()).toEqual([]);
  });

  test('never replace what is being typed', () => {
    const { drafts, type, text } = openPage();
    type('Here');
    drafts.receive(stateAt(1, 'There'));
    drafts.reset([]);
    expect(text()).toBe('Here');
  });

  test('win over the answer to a save that they have overtaken', async () => {
    const { server, drafts, type, text } = openPage();
    type('Half');
    await pass(pauseMs);
    drafts.receive(stateAt(2, ''));
    await (await server.take(put)).answer(stateAt(1, 'Half'));
    expect(text()).toBe('');
  });
});

describe('the next page', () => {
  /** Types into a page and closes it before any answer comes. Returns the storage of its browser. */
  function typeAndClose(content: string, options: Parameters<typeof openPage>[0] = {}) {
    const { drafts, storage, type } = openPage(options);
    type(content);
    drafts.saveBeforeClosing();
    return storage;
  }

  test('has nothing to do if the last write arrived', async () => {
    const { server, storage, text } = openPage({ storage: typeAndClose('Half'), snapshot: [stateAt(1, 'Half')] });
    expect([text(), await server.waiting(), storage.size]).toEqual(['Half', [], 0]);
  });

  test('saves what did not arrive', async () => {
    const snapshot = [stateAt(1, 'Half')];
    const { server, text } = openPage({ storage: typeAndClose('Half a thought', { snapshot }), snapshot });
    expect([text(), await server.waiting()]).toEqual(['Half a thought', [put]]);
  });

  test.for([
    { snapshot: [stateAt(3, 'Something else')], wanted: 'Something else' },
    { snapshot: [], wanted: '' },
  ])('leaves what another device has made of the draft: "$wanted"', async ({ snapshot, wanted }) => {
    const storage = typeAndClose('Half a thought', { snapshot: [stateAt(1, 'Half')] });
    const { server, text } = openPage({ storage, snapshot });
    expect([text(), await server.waiting(), storage.size]).toEqual([wanted, [], 0]);
  });

  test.for([
    { since: [messageAt(8), messageAt(9, byAlex)], wanted: '', requests: [] },
    { since: [messageAt(8)], wanted: 'Half', requests: [put] },
  ])('looks in the thread whether a first draft was sent or lost: "$wanted"', async ({ since, wanted, requests }) => {
    const { server, text } = openPage({ storage: typeAndClose('Half') });
    const look = await server.take(history);
    expect(look.query.after_seq).toBe('7');
    await look.answer({ items: since });
    expect([text(), await server.waiting()]).toEqual([wanted, requests]);
  });

  test('keeps both what was typed offline and what another device has saved since', async () => {
    const storage = typeAndClose('On the train', { online: false });
    const { server } = openPage({ storage, snapshot: [stateAt(1, 'At the desk')] });
    expect((await server.take(put)).body).toMatchObject({ content_md: 'At the desk\nOn the train' });
  });

  test('keeps both also if the last write was refused because the login had ended', async () => {
    const { server, storage, type } = openPage();
    type('Too late');
    await pass(pauseMs);
    server.signedOut.value = true;
    await (await server.take(put)).answer({}, 401);
    const next = openPage({ storage, snapshot: [stateAt(1, 'Since')] });
    await pass(0);
    expect(next.text()).toBe('Since\nToo late');
  });

  test('saves a draft that is stored with nothing but its text', async () => {
    const storage = new Map([['t', { thread_id: 't', content_md: 'Half', file_ids: ['f'] }]]);
    const { server } = openPage({ storage, snapshot: [stateAt(1, 'Ha')] });
    expect((await server.take(put)).body).toEqual({ content_md: 'Half', file_ids: ['f'] });
  });
});

describe('a second tab', () => {
  test('leaves alone what an open tab is writing', async () => {
    const { storage, type } = openPage();
    type('Half');
    const second = openPage({ storage, othersAnswer: true });
    expect([await second.server.waiting(), second.text()]).toEqual([[], '']);

    second.type('Quick');
    second.type('');
    await pass(0);
    expect(storage.get('t')?.content_md).toBe('Half');
  });

  /** Types into a tab that then does not answer, so that a second one saves its text. */
  async function takeOver() {
    const first = openPage();
    first.type('Half');
    const second = openPage({ storage: first.storage });
    return { first, second, save: await second.server.take(put) };
  }

  test.for([
    'answer event send deletion',
    'answer send event deletion',
    'answer send deletion event',
    'event answer send deletion',
    'event send answer deletion',
    'send event deletion answer',
    'send deletion answer event',
  ])('does not bring back what a stalled tab sends: %s', async (order) => {
    const { first, save } = await takeOver();
    const steps: Record<string, () => unknown> = {
      answer: () => save.answer(stateAt(1, 'Half')),
      event: () => first.drafts.receive(stateAt(1, 'Half')),
      send: () => ['Half a thought', ''].forEach(first.type),
      deletion: async () => (await first.server.take(remove)).answer(),
    };
    for (const step of order.split(' ')) await steps[step]?.();
    // An event that follows the send may tell of a save that the deletion came too early for.
    if (/send.*event/.test(order)) await steps.deletion?.();
    await pass(maxUnsavedMs);
    expect([first.text(), await first.server.waiting(), first.storage.size]).toEqual(['', [], 0]);
  });

  test('does not repeat its save of what the stalled tab has sent since', async () => {
    const { first, second, save } = await takeOver();
    await save.drop();
    first.type('');
    await pass(backOffMs);
    expect([second.text(), await second.server.waiting()]).toEqual(['', []]);
  });

  test('may send the text, which the stalled tab then does not save', async () => {
    const { first, second, save } = await takeOver();
    await save.answer(stateAt(1, 'Half'));
    second.type('');
    await pass(pauseMs);
    expect([first.text(), await first.server.waiting()]).toEqual(['', []]);
  });
});

describe('a tab that was offline', () => {
  const snapshot = [stateAt(1, 'First')];
  const fromPhone = stateAt(2, 'On the phone');

  test.for([
    { typed: '', held: fromPhone, wanted: 'On the phone', requests: [] },
    { typed: '', held: stateAt(1, 'First'), wanted: '', requests: [remove] },
    { typed: 'On the train', held: fromPhone, wanted: 'On the phone\nOn the train', requests: [put] },
    { typed: 'On the train', held: stateAt(1, 'First'), wanted: 'On the train', requests: [put] },
  ])('looks before it writes "$typed" over $held.content_md', async ({ typed, held, wanted, requests }) => {
    const { server, type, text } = openPage({ snapshot });
    type(typed);
    await pass(pauseMs);
    await (await server.take(typed ? put : remove)).drop();
    await pass(backOffMs);
    await (await server.take(list)).answer({ items: [held] });
    expect([text(), await server.waiting()]).toEqual([wanted, requests]);
  });

  test('looks first while its socket is down', async () => {
    const { server, type, text } = openPage({ snapshot, online: false });
    type('');
    await (await server.take(list)).answer({ items: [fromPhone] });
    expect([text(), await server.waiting()]).toEqual(['On the phone', []]);
  });

  test('keeps both texts if it is back before typing pauses', async () => {
    const { server, drafts, live, type } = openPage({ snapshot, online: false });
    type('On the train');
    drafts.receive(fromPhone);
    live.value = true;
    await pass(pauseMs);
    await (await server.take(list)).answer({ items: [fromPhone] });
    expect((await server.take(put)).body).toMatchObject({ content_md: 'On the phone\nOn the train' });
  });
});

test.for([
  { message: 'Half', wanted: '', requests: [] },
  { message: 'Something else', wanted: 'Half', requests: [put] },
])('a save without an answer is repeated unless a phone has sent its text: $message', async (example) => {
  const { server, type, text } = openPage();
  type('Half');
  await pass(pauseMs);
  await (await server.take(put)).drop();
  await pass(backOffMs);
  await (await server.take(list)).answer({ items: [] });
  await (await server.take(history)).answer({ items: [messageAt(8, { ...byAlex, content_md: example.message })] });
  expect([text(), await server.waiting()]).toEqual([example.wanted, example.requests]);
});
