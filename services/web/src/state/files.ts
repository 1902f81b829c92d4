import type { StoredFile } from '../api/types';
import { Table } from './table';

/** What events and uploads have said about files. */
export const files = new Table<StoredFile>();

export const isServable = (file: StoredFile) =>
  file.upload_state === 'complete' && ['clean', 'skipped'].includes(file.scan_status);

/**
 * A file has no version, but it only moves forward: waiting, blocked, servable. Within a stage, as when the reason
 * for waiting changes, only the order of events tells what is later.
 */
const stage = (file: StoredFile | undefined) =>
  !file ? 0 : file.upload_state === 'pending' ? 1 : isServable(file) ? 3 : 2;

/** Keeps a file from an answer, which may be older than an event that has overtaken it. */
export function putFile(file: StoredFile): void {
  if (stage(file) > stage(files.peek(file.id))) files.set(file.id, file);
}

/** Keeps a file from an event. */
export function fileChanged(file: StoredFile): void {
  if (stage(file) >= stage(files.peek(file.id))) files.set(file.id, file);
}

/** The later of a file as a message holds it and as events have told of it. */
export function currentFile(file: StoredFile): StoredFile {
  const told = files.get(file.id);
  // No event tells of a loss, so either of the two may be the one that knows of it.
  return told && stage(told) >= stage(file) ? { ...told, lost: !!told.lost || file.lost } : file;
}
