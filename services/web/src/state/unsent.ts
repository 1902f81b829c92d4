// Starts and ends the keeping of all that is unsent in this page.
import { effect } from '@preact/signals';
import { inBackground } from '../api/client';
import { live } from '../api/gateway';
import type { Draft } from '../api/types';
import { forgetShares, waitingShares } from '../share/waiting';
import { threads, threadUnder } from './directory';
import { forgetDisk } from './disk';
import { planOf } from './planned';
import { followReferences } from './references';
import { forgetSounds } from './sounds';
import { Stored } from './stored';
import { database, databaseChanges, drafts, draftStates, edits, outbox, recordings, uploads } from './stores';
import { takeOver } from './takeOver';
import { loadHashing } from './transfer';
import { forgetUploads } from './uploadStorage';

/** The thread that a planned one has become, whoever opened it. */
export const realThreadOf = (threadId: string) => threads.get(threadUnder.get(planOf(threadId)?.parentId))?.id;

/** Takes up what earlier pages left and other tabs hold, and sees to it that this page leaves nothing unsaved. */
export async function resumeUnsent(): Promise<void> {
  const sync = () => void database.sync();
  databaseChanges.onmessage = sync;
  draftStates.onmessage = ({ data }) => drafts.receive(data as Draft);
  // A tab that closes may get no further than the journal.
  addEventListener('storage', sync);
  await database.sync();
  await takeOver({ stored: (kind) => new Stored(kind), database, drafts, outbox });

  // A file may be attached when the connection has gone. If this fails, the first upload tries again.
  loadHashing().catch(() => undefined);
  outbox.resume();
  effect(recordings.read);
  const { fileIdOf } = uploads;
  followReferences({ database, drafts, outbox, fileIdOf, realThreadOf, moveRecordings: recordings.move });
  uploads.follow(() => [
    ...drafts.begun().flatMap(([, { attachments }]) => attachments),
    ...outbox.entries.value.flatMap(({ body }) => body.attachment_file_ids ?? []),
  ]);
  // A tab that has closed while the connection was away has left its drafts to the others.
  drafts.resume();
  live.subscribe((isLive) => isLive && drafts.resume());

  const saveAll = () => inBackground(drafts.saveAll());
  // A phone may end a hidden page without any further event.
  document.addEventListener('visibilitychange', () => document.hidden && saveAll());
  addEventListener('pagehide', saveAll);
  addEventListener('beforeunload', (event) => database.atRisk.peek() && event.preventDefault());
}

/** Saves the drafts, and returns how many things signing out would still discard. */
export async function countUnsaved(): Promise<number> {
  const unsaved = await drafts.saveBeforeSignOut();
  return unsaved + outbox.entries.value.length + recordings.count() + edits.begun().length + waitingShares.value.length;
}

/** Leaves nothing that is unsent behind on a shared computer. */
export async function forgetUnsent(): Promise<void> {
  database.atRisk.value = false;
  await Promise.allSettled([forgetDisk(), forgetSounds(), forgetUploads(), forgetShares()]);
  databaseChanges.postMessage(null);
}
