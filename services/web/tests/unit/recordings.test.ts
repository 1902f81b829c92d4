import { expect, test, vi } from 'vitest';
import { createRecordings, type Recording } from '../../src/state/recordings';
import { settle } from './support';

const started = { id: 'r', threadId: 't', channelId: 'c', type: 'audio/webm' };

/** What the tabs of one browser share. */
function openBrowser(storage = new Map<string, Recording>()) {
  const sounds = { append: vi.fn(() => Promise.resolve()), delete: vi.fn(() => Promise.resolve()) };
  let last = Promise.resolve();
  const lock = (_: string, work: () => Promise<void> | void) => {
    const done = last.then(work);
    last = done.catch(() => undefined);
    return done;
  };
  return { storage, sounds, openTab: () => createRecordings({ storage, sounds, lock }) };
}

/** Yields a piece for each of two seconds, and ends when `stopped` resolves. */
async function* speak(stopped?: Promise<void>) {
  for (const durationMs of [1000, 2000]) yield { sound: new Blob(['sound']), durationMs };
  await stopped;
}

test('another tab offers a recording only once it has ended, and so does the page after a crash', async () => {
  const { storage, openTab } = openBrowser();
  const [recording, other] = [openTab(), openTab()];
  let stop: (() => void) | undefined;
  void recording.keep(started, speak(new Promise((resolve) => (stop = resolve))));
  await settle();
  other.read();
  const afterCrash = openBrowser(new Map(storage)).openTab();
  afterCrash.read();
  await settle();
  expect([recording, other, afterCrash].map((tab) => tab.waitingIn('t')?.durationMs)).toEqual([
    undefined,
    undefined,
    2000,
  ]);

  stop?.();
  await settle();
  expect([recording, other].map((tab) => tab.waitingIn('t')?.durationMs)).toEqual([2000, 2000]);
});

test('a recording is taken once, and stays if it could not be handed on', async () => {
  const { sounds, openTab } = openBrowser();
  const [first, second] = [openTab(), openTab()];
  await first.keep(started, speak());
  const send = vi.fn().mockImplementationOnce(() => {
    throw new Error('The quota is exceeded.');
  });
  expect(() => first.take('r', send)).toThrow('quota');
  for (const tab of [first, first, second]) tab.take('r', send);
  second.discard('r');
  expect(send).toHaveBeenCalledTimes(2);
  expect(sounds.delete).not.toHaveBeenCalled();
});

test('a sign-out in another tab counts a running recording, ends it, and leaves nothing of it', async () => {
  const { storage, sounds, openTab } = openBrowser();
  const [recording, other] = [openTab(), openTab()];
  let goOn: (() => void) | undefined;
  async function* speakOn() {
    yield* speak(new Promise((resolve) => (goOn = resolve)));
    yield* speak();
  }
  const kept = recording.keep(started, speakOn());
  await settle();
  expect(other.count()).toBe(1);
  storage.clear();
  goOn?.();
  await kept;
  expect([storage.size, sounds.append.mock.calls.length, sounds.delete.mock.calls]).toEqual([0, 3, [['r']]]);
});

test('a browser that runs full keeps what it has stored', async () => {
  const { sounds, openTab } = openBrowser();
  const tab = openTab();
  sounds.append.mockResolvedValueOnce().mockRejectedValueOnce(new Error('The quota is exceeded.'));
  await expect(tab.keep(started, speak())).rejects.toThrow('quota');
  expect(tab.waitingIn('t')?.durationMs).toBe(1000);
  tab.discard('r');
  expect([tab.ended.value, sounds.delete.mock.calls]).toEqual([[], [['r']]]);
});
