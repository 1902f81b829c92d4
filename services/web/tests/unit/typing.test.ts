import { expect, test } from 'vitest';
import { createTypingAnnouncer } from '../../src/state/typing';
import { pass } from './support';

/** Makes an announcer, and records when it announces which thread. */
function record() {
  const start = Date.now();
  const notices: string[] = [];
  const announcer = createTypingAnnouncer((threadId) => notices.push(`${threadId} ${Date.now() - start}`));
  async function type(threadId: string, forMs: number) {
    for (let ms = 0; ms < forMs; ms += 250) {
      announcer.typed(threadId);
      await pass(250);
    }
  }
  return { notices, type, sent: announcer.sent };
}

test('steady typing is announced every five seconds', async () => {
  const { notices, type } = record();
  await type('t', 11_000);
  expect(notices).toEqual(['t 0', 't 5000', 't 10000']);
});

test('typing on after a short message is announced as soon as the server takes a notice', async () => {
  const { notices, type, sent } = record();
  await type('t', 500);
  sent();
  await type('t', 4000);
  expect(notices).toEqual(['t 0', 't 2250']);
});

test('so is typing in another thread', async () => {
  const { notices, type } = record();
  await type('t', 500);
  await type('u', 4000);
  expect(notices).toEqual(['t 0', 'u 2250']);
});
