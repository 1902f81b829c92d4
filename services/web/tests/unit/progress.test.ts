import { expect, test, vi } from 'vitest';
import type { Run, RunProgressPayload } from '../../src/api/types';
import { askAgainAfterMs, createProgress } from '../../src/state/progress';
import { pass } from './support';

const step = (id: string, title = id) => ({ id, title });

/** Watches a run that has made three reports. */
function watchRun() {
  const askForWholeState = vi.fn();
  const progress = createProgress({ askForWholeState });
  const put = (run: Partial<Run>) => progress.put({ id: 'r', version: 1, steps: [], ...run } as Run);
  const add = (previous_seq: number, added: Partial<RunProgressPayload> = {}) =>
    progress.add({ run_id: 'r', previous_seq, progress_seq: previous_seq + 1, ...added });
  put({ progress_seq: 3, text: 'It', status_line: 'Reading', steps: [step('a'), step('b'), step('c')] });
  return { askForWholeState, put, add, held: () => progress.peek('r') };
}

test('additions continue the text once, and change the steps in place', () => {
  const { askForWholeState, add, held } = watchRun();
  add(3, { text_delta: ' says', dropped_steps: 1, steps: [step('d'), step('b', 'changed')] });
  add(3, { text_delta: ' says' });
  expect(held()).toMatchObject({
    text: 'It says',
    status_line: 'Reading',
    steps: [step('b', 'changed'), step('c'), step('d')],
  });
  add(4, { status_line: '' });
  expect(held()).toMatchObject({ text: 'It says', status_line: '' });
  expect(askForWholeState).not.toHaveBeenCalled();
});

test('a gap asks for the whole state, and again only if that does not come', async () => {
  const { askForWholeState, put, add, held } = watchRun();
  add(4, { text_delta: ' after the gap' });
  add(5);
  expect([held()?.text, askForWholeState.mock.calls.length]).toEqual(['It', 1]);
  await pass(askAgainAfterMs);
  add(6);
  expect(askForWholeState).toHaveBeenCalledTimes(2);

  put({ progress_seq: 7, text: 'It is whole' });
  add(7, { text_delta: ' again' });
  expect(held()?.text).toBe('It is whole again');
  add(9);
  expect(askForWholeState).toHaveBeenCalledTimes(3);
});

test('a slow answer takes no text away, and still tells how the run ended', () => {
  const { put, held } = watchRun();
  put({ progress_seq: 2, text: 'I' });
  put({ progress_seq: 2, text: 'I', version: 2, detail: 'No luck.' });
  expect(held()).toMatchObject({ text: 'It', detail: 'No luck.' });
});
