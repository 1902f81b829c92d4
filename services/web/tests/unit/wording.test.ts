import { expect, test } from 'vitest';
import type { FileLack, Run, StoredFile } from '../../src/api/types';
import { describeAwaited, describeMissing, headline } from '../../src/runs/wording';

test.each<[FileLack[], string]>([
  [['text'], 'Waiting for the text of a file'],
  [['transcript'], 'Waiting for the transcript'],
  [['transcript', 'text'], 'Waiting for the text of a file'],
  [['text', 'check'], 'Waiting for the file check'],
])('a run that is held for %j says so', (awaited, expected) => {
  const awaited_files = awaited.map((lacks) => ({ lacks }));
  expect(headline({ state: 'queued', invocation_held_until: 'later', awaited_files } as Run)).toBe(expected);
});

test.each<[FileLack, string, string]>([
  ['text', 'the text of a.pdf', 'The agent did not get the text of a.pdf in time.'],
  ['transcript', 'the transcript of a.pdf', 'The agent did not get the transcript of a.pdf in time.'],
])('a %s is named with its file', (lacks, awaited, missing) => {
  const lack = { file: { original_name: 'a.pdf' } as StoredFile, lacks };
  expect([describeAwaited(lack), describeMissing(lack)]).toEqual([awaited, missing]);
});
