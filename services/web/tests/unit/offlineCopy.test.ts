import { signal } from '@preact/signals';
import { expect, test, vi } from 'vitest';
import type { ServerEvent, Snapshot } from '../../src/api/types';
import { createOfflineCopy, restMs, saveAfterMs, type CopyRecord } from '../../src/state/offlineCopy';
import { seeded } from './modelDevice';
import { fakeServer, pass, settle } from './support';

interface View {
  conversations: { threadId: string; page?: string[] }[];
}

const hourMs = 3_600_000;
const limits = { conversations: 10, conversation_chars: 1000, max_age_ms: hourMs };

/** A snapshot with only what the store reads. */
const snapshotAt = (head_seq: number, { person = 'alex', epoch = 'first', offline = {}, me = {} } = {}) =>
  ({
    head_seq,
    sync_epoch: epoch,
    me: { id: person, ...me },
    limits: { offline: { ...limits, ...offline } },
  }) as Snapshot;

const eventAt = (seq: number, type: ServerEvent['type'] = 'message.deleted') => ({ seq, type }) as ServerEvent;

/** The IndexedDB of one browser, and its tabs. Each holds the texts of the thread `t`, or nothing. */
function fakeBrowser() {
  const browser = {
    record: undefined as CopyRecord<View> | undefined,
    state: 'working' as 'working' | 'full' | 'refused' | 'silent',
    writes: 0,
    /** The text that has outlived its retention. */
    expired: '',
    texts: () => browser.record?.copy?.view.conversations.flatMap(({ page }) => page ?? []) ?? [],
    openTab(client = 'this build') {
      const server = fakeServer();
      const [texts, live, complete] = [signal<string[]>(), signal(true), vi.fn()];
      const capture = vi.fn((_: Snapshot, withMessages: boolean) => ({
        conversations: [{ threadId: 't', page: withMessages ? texts.value : undefined }],
      }));
      const prune = (view: View) =>
        view.conversations.some(({ page }) => page?.includes(browser.expired))
          ? {
              conversations: view.conversations.map((one) => ({
                ...one,
                page: one.page?.filter((text) => text !== browser.expired),
              })),
            }
          : view;
      const copy = createOfflineCopy<View>({ api: server.api, live, disk, client, capture, prune, complete });
      const cursor = { seq: 0, epoch: '' };
      /** Starts as a page does: first the snapshot, then the messages. */
      async function start(snapshot: Snapshot, held?: string[]) {
        copy.begin(snapshot);
        await pass(restMs);
        texts.value = held;
        copy.follow(Object.assign(cursor, { seq: snapshot.head_seq, epoch: snapshot.sync_epoch }));
        copy.heard();
        await pass(restMs);
      }
      const applied = (event: ServerEvent) => copy.apply(event, () => Promise.resolve());
      return { ...copy, applied, server, texts, live, capture, complete, cursor, start };
    },
  };
  async function reach(): Promise<void> {
    if (browser.state === 'refused') throw new Error('Refused');
    if (browser.state === 'silent') await new Promise(() => undefined);
  }
  const disk = {
    read: () => reach().then(() => structuredClone(browser.record)),
    async update(change: (record?: CopyRecord<View>) => CopyRecord<View> | undefined) {
      await reach();
      if (browser.state === 'full') throw new Error('The quota is exceeded.');
      browser.record = structuredClone(change(browser.record));
      browser.writes++;
    },
    clear: () => reach().then(() => (browser.record = undefined)),
  };
  return browser;
}

/** A browser with a tab that has kept two texts at position 5. */
async function withCopy(snapshot = snapshotAt(5)) {
  const browser = fakeBrowser();
  const tab = browser.openTab();
  await tab.start(snapshot, ['Hello', 'Secret']);
  return { browser, tab };
}

test('the next page reads what was kept, and when that was', async () => {
  const { browser } = await withCopy();
  const keptAt = Date.now() - restMs;
  await pass(60_000);
  expect(await browser.openTab().read()).toMatchObject({
    asOf: keptAt,
    view: { conversations: [{ threadId: 't', page: ['Hello', 'Secret'] }] },
  });
});

test('a busy channel costs one capture and one write in a pause, and a quiet one none', async () => {
  const { browser, tab } = await withCopy();
  const before = { writes: browser.writes, captures: tab.capture.mock.calls.length };
  for (let i = 0; i < 100; i++) {
    tab.texts.value = [`Note ${i}`];
    await tab.applied(eventAt(++tab.cursor.seq, 'message.created'));
    await pass(saveAfterMs / 100);
  }
  await pass(hourMs);
  expect(browser.texts()).toEqual(['Note 99']);
  expect([browser.writes, tab.capture.mock.calls.length]).toEqual([before.writes + 1, before.captures + 1]);
});

test.for(['message.updated', 'message.deleted', 'thread.updated', 'thread.moved_out', 'access.changed'] as const)(
  '%s is saved without a wait',
  async (type) => {
    const { browser, tab } = await withCopy();
    tab.texts.value = ['Hello'];
    await tab.applied(eventAt(6, type));
    await settle();
    expect(browser.texts()).toEqual(['Hello']);
  },
);

test('the copy is empty while the page asks what an event has taken away', async () => {
  const { browser, tab } = await withCopy();
  const applied = tab.apply(eventAt(6, 'access.changed'), () => new Promise((done) => setTimeout(done, hourMs)));
  await pass(1);
  expect(browser.texts()).toEqual([]);
  tab.save();
  await pass(saveAfterMs);
  expect(browser.texts()).toEqual([]);
  tab.texts.value = ['Hello'];
  await pass(hourMs);
  await applied;
  expect(browser.texts()).toEqual(['Hello']);
});

test('a snapshot drops the messages at once, unless the log has not moved', async () => {
  const { browser } = await withCopy();
  browser.openTab().begin(snapshotAt(5));
  await settle();
  expect(browser.texts()).toEqual(['Hello', 'Secret']);
  browser.openTab().begin(snapshotAt(6));
  await settle();
  expect(browser.texts()).toEqual([]);
});

test('a page that started offline does not save the messages that it shows before they are loaded again', async () => {
  const { browser } = await withCopy();
  const tab = browser.openTab();
  tab.texts.value = ['Hello', 'Secret'];
  tab.begin(snapshotAt(6));
  tab.save();
  await pass(saveAfterMs);
  expect(browser.texts()).toEqual([]);
});

test.for([
  ['a later position', snapshotAt(6)],
  ['a restore', snapshotAt(2, { epoch: 'second' })],
  ['another person', snapshotAt(5, { person: 'sam' })],
  ['an operator who wants nothing kept', snapshotAt(5, { offline: { conversations: 0 } })],
] as const)('a frozen tab writes nothing back after %s', async ([, snapshot]) => {
  const { browser, tab: frozen } = await withCopy();
  await browser.openTab().start(snapshot);
  frozen.heard();
  await pass(3 * saveAfterMs);
  expect(browser.texts()).toEqual([]);
});

test('a frozen tab writes nothing back after signing out, and removes no copy of the next person', async () => {
  const { browser, tab: frozen } = await withCopy();
  await browser.openTab().forget();
  frozen.heard();
  await pass(saveAfterMs);
  expect(browser.record).toBeUndefined();
  await browser.openTab().start(snapshotAt(6, { person: 'sam' }), ['Of Sam']);
  await frozen.forget('alex');
  expect(browser.texts()).toEqual(['Of Sam']);
});

test('a tab that was behind saves once it has caught up', async () => {
  const { browser, tab } = await withCopy();
  await browser.openTab().start(snapshotAt(9));
  tab.save();
  await pass(restMs);
  tab.cursor.seq = 9;
  await pass(saveAfterMs);
  expect(browser.texts()).toEqual(['Hello', 'Secret']);
});

test('a tab leaves a conversation that it does not hold, until something is removed', async () => {
  const { browser } = await withCopy();
  const other = browser.openTab();
  await other.start(snapshotAt(5));
  expect(browser.texts()).toEqual(['Hello', 'Secret']);
  other.complete.mockClear();
  await other.applied(eventAt(6));
  await settle();
  expect(browser.texts()).toEqual([]);
  expect(other.complete).toHaveBeenCalledOnce();
});

test.for([
  ['only new messages', { events: [eventAt(6, 'message.created')], next_cursor: 7, head_seq: 7 }, 200, true],
  ['a deletion', { events: [eventAt(6)], next_cursor: 7, head_seq: 7 }, 200, false],
  ['more than a page', { events: [], next_cursor: 6, head_seq: 900 }, 200, false],
  ['a restore', { code: 'resync_required' }, 410, false],
] as const)('a returning tab that has missed %s', async ([, answer, status, stays]) => {
  const { browser, tab } = await withCopy();
  tab.live.value = false;
  const checked = tab.checkMissed(tab.cursor);
  const request = await tab.server.take('GET /events');
  expect(request.query).toEqual({ after: '5', epoch: 'first' });
  await request.answer(answer, status);
  await checked;
  // The connection is lost again, so the tab still holds the texts.
  tab.save();
  await pass(saveAfterMs);
  expect(browser.texts()).toEqual(stays ? ['Hello', 'Secret'] : []);
});

test.for([
  ['its greatest age', () => ({}), hourMs],
  ['the end of the login', (end: string) => ({ offline: { login_expires_at: end } }), 60_000],
  ['the end of the account', (end: string) => ({ me: { expires_at: end } }), 60_000],
] as const)('a copy goes at %s', async ([, more, lastsMs]) => {
  const { browser } = await withCopy(snapshotAt(5, more(new Date(Date.now() + 60_000).toISOString())));
  await pass(lastsMs - 1000);
  expect(await browser.openTab().read()).toBeDefined();
  await pass(1000);
  expect(await browser.openTab().read()).toBeUndefined();
  expect(browser.record).toBeUndefined();
});

test('the copy of another build is neither shown nor taken over', async () => {
  const { browser } = await withCopy();
  const tab = browser.openTab('another build');
  expect(await tab.read()).toBeUndefined();
  await tab.start(snapshotAt(5));
  expect(browser.texts()).toEqual([]);
  expect(await tab.read()).toBeDefined();
});

test('when IndexedDB runs full, the copy goes instead of growing old', async () => {
  const { browser, tab } = await withCopy();
  browser.state = 'full';
  await tab.applied(eventAt(6));
  await settle();
  expect(browser.record).toBeUndefined();
});

test('a refused IndexedDB fails nothing, and a silent one holds up no sign-out', async () => {
  const browser = fakeBrowser();
  browser.state = 'refused';
  const tab = browser.openTab();
  await tab.start(snapshotAt(5), ['Hello']);
  expect(await tab.read()).toBeUndefined();
  browser.state = 'silent';
  const done = vi.fn();
  void tab.forget().then(done);
  await pass(2000);
  expect(done).toHaveBeenCalled();
});

test.for(Array.from({ length: 40 }, (_, i) => i + 1))(
  'once any tab has been in contact after a deletion, no tab brings the text back: seed %i',
  async (seed) => {
    const random = seeded(seed);
    const browser = fakeBrowser();
    /** The texts on the server after each event. */
    const log: string[][] = [[]];
    const typeAt = (seq: number) =>
      (log[seq]?.length ?? 0) < (log[seq - 1]?.length ?? 0) ? 'message.deleted' : 'message.created';
    const tabs = [browser.openTab(), browser.openTab(), browser.openTab()];
    for (const tab of tabs) await tab.start(snapshotAt(0), []);
    /** The furthest position that any tab has heard of. */
    let known = 0;
    for (let step = 0; step < 150; step++) {
      const tab = tabs[random(tabs.length)] ?? expect.unreachable();
      const [head, texts = []] = [log.length - 1, log.at(-1)];
      const action = random(12);
      if (action < 2) log.push([...texts, `Note ${head + 1}`]);
      else if (action < 3 && texts.length) log.push(texts.toSpliced(random(texts.length), 1));
      else if (action < 8 && tab.cursor.seq < head) {
        const seq = tab.cursor.seq + 1;
        tab.texts.value &&= log[seq];
        await tab.applied(eventAt(seq, typeAt(seq)));
        known = Math.max(known, (tab.cursor.seq = seq));
      } else if (action === 8) {
        await tab.start(snapshotAt((known = head)), random(3) ? texts : undefined);
      } else if (action === 9) {
        const checked = tab.checkMissed(tab.cursor);
        const events = log.map((_, seq) => eventAt(seq, typeAt(seq))).slice(tab.cursor.seq + 1);
        await (await tab.server.take('GET /events')).answer({ events, next_cursor: head, head_seq: (known = head) });
        await checked;
      } else tab.heard();
      await pass(restMs + random(saveAfterMs));
      const deleted = log
        .slice(0, known)
        .flat()
        .filter((text) => !log[known]?.includes(text));
      expect(browser.texts().filter((text) => deleted.includes(text))).toEqual([]);
    }
    await tabs[0]?.start(snapshotAt(log.length - 1), log.at(-1));
    expect(browser.texts()).toEqual(log.at(-1));
  },
);

test('a text that expires without a connection leaves the disk at the next look, and no tab writes it again', async () => {
  const { browser, tab } = await withCopy();
  const writes = browser.writes;
  await tab.read();
  expect(browser.writes).toBe(writes);
  browser.expired = 'Secret';
  expect((await browser.openTab().read())?.view.conversations[0]?.page).toEqual(['Hello']);
  await settle();
  expect(browser.texts()).toEqual(['Hello']);
  tab.save();
  await pass(restMs);
  expect(browser.texts()).toEqual(['Hello']);
});
