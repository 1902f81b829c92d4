// The stores of this page, each made once and given what it depends on.
import { api, backOff, call, signedOut } from '../api/client';
import { putPart } from '../api/putPart';
import { toast } from '../ui/actions';
import { createDatabase } from './database';
import { channels, me, putThread, threads, threadUnder } from './directory';
import { disk } from './disk';
import { createDrafts } from './drafts';
import { createEdits } from './edits';
import { attachFault, findFile, putFile, recheckFile } from './files';
import { createHoldOf } from './holds';
import { limits } from './limits';
import { createInbox } from './inbox';
import { createMessages } from './messages';
import { createOutbox } from './outbox';
import { planOf } from './planned';
import { levelOf } from './preferences';
import { createRecordings } from './recordings';
import { sounds } from './sounds';
import { Stored } from './stored';
import { joinTabs } from './tabs';
import { createTimelines } from './timeline';
import { createUnread } from './unread';
import { createUnreadItems } from './unreadItems';
import { uploadRecording } from './uploadRecording';
import { createUploads } from './uploads';
import { uploadStorage } from './uploadStorage';

const myId = () => me().id;

export const messages = createMessages({ api, myId });

export const timelines = createTimelines({
  api,
  messages,
  putThread,
  lastSeqOf: (threadId): number => unread.states.peek(threadId)?.last_seq ?? 0,
});

export const unread = createUnread({
  api,
  signedOut,
  myId,
  channels,
  threads,
  levelOf,
  mayBeInInbox: (threadId): boolean => unreadItems.mayBeIn(threadId),
  storage: new Stored('reading'),
});

export const unreadItems = createUnreadItems({
  api,
  backOff,
  signedOut,
  myId,
  readUpTo: (threadId) => unread.states.get(threadId)?.last_read_seq ?? 0,
});

/** Tells the other tabs that the database has changed. */
export const databaseChanges = new BroadcastChannel('database');

export const database = createDatabase({
  disk,
  journal: new Stored('change'),
  announce: () => databaseChanges.postMessage(null),
  signedOut,
});

/** Carries the server's drafts from the tab that hears of them first to the others. */
export const draftStates = new BroadcastChannel('drafts');

export const drafts = createDrafts({
  api,
  backOff,
  signedOut,
  database,
  share: (state) => draftStates.postMessage(state),
});

export const edits = createEdits({ api, database, messages });

/** The reasons that are being written for a denial, by the id of the card's message. */
export const reasons = database.collection<string>('reason');

export const inbox = createInbox({ api });

export const recordings = createRecordings({
  storage: database.collection('recording'),
  sounds,
  // Browsers offer locks wherever they offer the microphone.
  lock: async (id, work) => navigator.locks.request(`recording ${id}`, work),
});

export const uploads = createUploads({
  api,
  backOff,
  putPart,
  signedOut,
  limits,
  storage: uploadStorage,
  tabs: joinTabs(),
  toast,
  putFile,
});

/** The channel of a real or a planned thread, if that is known. */
export const channelOfThread = (threadId: string) =>
  planOf(threadId)?.channelId ?? (threads.get(threadId) ?? unread.states.get(threadId))?.channel_id;

export const outbox = createOutbox({
  api,
  backOff,
  signedOut,
  database,
  drafts,
  timelines,
  holdOf: createHoldOf({ findFile, needsPerson: uploads.needsPerson, isLeftBehind }),
  toast,
  recheckFile,
  putThread,
  findThreadUnder,
  uploadRecording,
  forgetRecording: (id) => void sounds.delete(id),
});

function isLeftBehind(fileId: string, threadId: string): boolean {
  const channelId = channelOfThread(threadId);
  return !!channelId && attachFault(fileId, channelId) === 'moved';
}

/** A page of a main thread lists the threads under its messages. */
async function findThreadUnder(messageId: string): Promise<string | undefined> {
  const { thread_id, thread_seq } = await messages.load(messageId);
  const params = { path: { thread_id }, query: { after_seq: thread_seq - 1, limit: 1 } };
  (await call(api.GET('/threads/{thread_id}/messages', { params }))).threads?.forEach(putThread);
  return threadUnder.peek(messageId);
}
