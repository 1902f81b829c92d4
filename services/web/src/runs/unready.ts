import { useEffect } from 'preact/hooks';
import { inBackground } from '../api/client';
import type { FileLack, StoredFile, UnreadyFile } from '../api/types';
import { currentFile, isServable } from '../state/files';
import { messages } from '../state/stores';

/** A file as it is now, and what a run waits for or had to do without. */
export interface Lack {
  file: StoredFile;
  lacks: FileLack;
}

/** Finds the files that a run names by id on their messages. One that is deleted or cannot be read is left out. */
export function useLacks(unready: UnreadyFile[] = []): Lack[] {
  const absent = new Set(unready.map(({ message_id }) => message_id).filter((id) => !messages.get(id)));
  useEffect(() => {
    for (const id of absent) inBackground(messages.load(id));
  }, [[...absent].join()]);
  return unready.flatMap(({ file_id, message_id, lacks }) => {
    const attachment = messages.get(message_id)?.attachments.find(({ file }) => file.id === file_id);
    return attachment ? [{ file: currentFile(attachment.file), lacks }] : [];
  });
}

/** Whether another run would get what this one had to do without. */
export function isMadeUp({ file, lacks }: Lack): boolean {
  if (lacks === 'text') return file.text_status === 'done';
  if (lacks === 'transcript') return file.transcript?.status === 'done';
  return isServable(file);
}
