import { expect, test } from 'vitest';
import type { StoredFile } from '../../src/api/types';
import { awaitsLocationCheck } from '../../src/files/location';
import { currentFile, fileChanged, putFile } from '../../src/state/files';

const unchecked = (original_name: string) => ({ original_name, upload_state: 'pending' }) as StoredFile;

test('only a file that is named as something else does not wait for the check of its location', () => {
  const waits = (name: string) => awaitsLocationCheck(unchecked(name));
  const doubtful = ['photo.dat', 'photo', 'photo.jpg.bak', 'clip.ts', 'trip.HEIC', 'pano.insp'];
  expect(doubtful.filter(waits)).toEqual(doubtful);
  expect(['offer.PDF', 'notes.txt', 'figures.xlsx', 'logs.tar.gz', 'fix.patch'].filter(waits)).toEqual([]);
});

test.each(['tool_missing', 'server_error'])('a text that follows %s is not lost to the older state', (text_failure) => {
  const served = { id: text_failure, upload_state: 'complete', scan_status: 'clean' };
  const failed = { ...served, text_status: 'failed', text_failure } as StoredFile;
  const done = { ...served, text_status: 'done' } as StoredFile;
  fileChanged(failed);
  expect(currentFile(done).text_status).toBe('done');
  putFile(done);
  fileChanged(failed);
  expect(currentFile(failed).text_status).toBe('done');
});
