import { batch } from '@preact/signals';
import { all, api, inBackground, isNotFound, isTransient } from '../api/client';
import { live } from '../api/gateway';
import type { AccessPayload, Message, Run, ServerEvent, Thread } from '../api/types';
import type { Imports } from '../imports/store';
import { navigate, openChannelId, openThreadId, threadPath } from '../router';
import { reloadChannel, spaceCreated } from './access';
import { awaitHandOver } from './chains';
import { isForMe } from './attention';
import {
  agents,
  channels,
  directoryJournal,
  loadAgents,
  loadThread,
  me,
  people,
  putThread,
  spaces,
  tags,
  threads,
} from './directory';
import { messagesExpired } from './expiry';
import { attachmentsChanged, fetchFile, fileChanged } from './files';
import { putInstance } from './instance';
import { noticeChanges, releaseRequestChanges } from './notices';
import { deviceChanges, listener, putNotificationSettings } from './notifications';
import { receivePreferences } from './preferences';
import { pinsChanged } from './pins';
import { forgetWithMessage, loadActiveRuns, progress, putRun, runs } from './runs';
import { loadSnapshot, snapshotCovers } from './snapshot';
import { drafts, inbox, messages, outbox, timelines, unread, unreadItems } from './stores';
import { startTyping, stopTyping } from './typing';
import { wide } from './view';

/** Messages, read states and runs tell the inbox by themselves, because most of them do not concern it. */
const changesInbox = new Set<ServerEvent['type']>([
  'channel_preferences.updated',
  'access.changed',
  'messages.expired',
  'thread.moved',
  'thread.moved_out',
]);

/** Absent until the first event of an import. */
let imports: Imports | undefined;

/** Brings the state up to one event. It throws if something that the event points to cannot be fetched for now. */
export async function applyEvent(event: ServerEvent): Promise<void> {
  try {
    await dispatch(event);
    if (changesInbox.has(event.type)) for (const list of [inbox, unreadItems]) list.changed();
  } catch (error) {
    if (isTransient(error)) throw error;
    // Any other failure would come again with the same event, and hold up all later ones.
    // What has become unreadable since is removed by one of those.
    if (!isNotFound(error)) reportError(error);
  }
}

/** Types without a case are ignored, so that a newer server can add some. */
async function dispatch(event: ServerEvent): Promise<void> {
  if (event.truncated) return fetchTruncated(event);
  switch (event.type) {
    case 'message.created':
      return messageCreated(event.payload.message);
    case 'message.updated':
    case 'message.deleted':
      return messageChanged(event.payload.message);
    case 'messages.expired':
      return messagesExpired(event.payload);
    case 'messages.imported':
      imports ??= (await import('../imports/page')).imports;
      imports.changed(event.payload.channel_id);
      return;
    case 'reaction.added':
    case 'reaction.removed':
      messages.journal.change(() => messages.applyReaction(event.payload, event.type === 'reaction.added'));
      return;
    case 'pin.added':
    case 'pin.removed': {
      const { message_id, pinned } = event.payload;
      messages.journal.change(() => messages.update(message_id, (message) => ({ ...message, pinned })));
      pinsChanged(event.scope.channel_id);
      return;
    }
    case 'file.updated':
      fileChanged(event.payload.file);
      return;
    case 'typing.started':
      startTyping(event.payload);
      return;
    case 'read_state.updated':
      inbox.changed();
      unreadItems.readStateChanged(event.payload.read_state);
      return unread.receive(event.payload.read_state);
    case 'channel_preferences.updated':
      receivePreferences(event.payload.preferences);
      return;
    case 'notification_settings.updated':
      putNotificationSettings(event.payload.settings);
      return;
    case 'push_subscriptions.changed':
      deviceChanges.value++;
      return;
    case 'draft.updated':
    case 'draft.deleted':
      drafts.receive(event.payload.draft);
      return;
    case 'thread.created':
    case 'thread.updated':
    case 'thread.closed':
    case 'thread.reopened':
      threadChanged(event.payload.thread, event.type === 'thread.created');
      return;
    case 'thread.moved':
      attachmentsChanged(event.payload.thread.channel_id);
      pinsChanged(event.payload.thread.channel_id);
      return threadMoved(event.payload.thread.id);
    case 'thread.moved_out':
      if (event.scope.channel_id) attachmentsChanged(event.scope.channel_id);
      pinsChanged(event.scope.channel_id);
      return threadMoved(event.payload.thread_id);
    case 'run.state_changed':
      runChanged(event.payload.run);
      return;
    case 'run.updated':
      putRun(event.payload.run);
      return;
    case 'run.progress':
      progress.add(event.payload);
      return;
    case 'space.created':
      return spaceCreated(event.payload.space);
    case 'space.updated':
      spaces.put(event.payload.space);
      return;
    case 'channel.created':
    case 'channel.updated':
      channels.put(event.payload.channel);
      people.askAgain(event.payload.channel.member_ids ?? []);
      return;
    case 'channel.tag_created':
    case 'channel.tag_updated':
    case 'channel.tag_deleted': {
      const { tag } = event.payload;
      directoryJournal.change(() => tags.set(tag.id, event.type === 'channel.tag_deleted' ? undefined : tag));
      return;
    }
    case 'instance.updated':
      putInstance(event.payload.instance);
      return;
    case 'user.updated':
    case 'user.erased':
      people.put(event.payload.user);
      return;
    case 'agent.updated':
      directoryJournal.change(() => agents.put(event.payload.agent));
      return;
    case 'access.changed':
      if (!snapshotCovers(event.seq)) await accessChanged(event.payload);
      return;
    case 'sign_in_notice.created':
    case 'sign_in_notice.dismissed':
      noticeChanges.value++;
      return;
    case 'release_requests.changed':
      releaseRequestChanges.value++;
      return;
  }
}

/** Fetches what was too large for its event. */
async function fetchTruncated(event: ServerEvent): Promise<void> {
  switch (event.type) {
    case 'message.created':
      return messageCreated(await messages.fetch(event.payload.message.id));
    case 'message.updated':
    case 'message.deleted':
      return messageChanged(await messages.fetch(event.payload.message.id));
    case 'file.updated':
      fileChanged(await fetchFile(event.payload.file.id));
      return;
    case 'draft.updated':
      (await all((query) => api.GET('/me/drafts', { params: { query } }))).forEach(drafts.receive);
      return;
    case 'channel.created':
    case 'channel.updated':
      return reloadChannel(event.payload.channel.id);
    default:
      if (!snapshotCovers(event.seq)) await loadSnapshot();
  }
}

/** A channel that stays readable needs only itself again. One that comes or goes brings or takes much else. */
async function accessChanged({ channel_id }: AccessPayload): Promise<void> {
  try {
    if (channel_id && channels.peek(channel_id)) {
      await reloadChannel(channel_id);
      return;
    }
  } catch (error) {
    if (!isNotFound(error)) throw error;
  }
  await loadSnapshot();
}

/** The last message that was written in this tab. Its timeline may not be loaded yet, and so not hold it. */
let lastWritten: Message | undefined;

async function messageCreated(message: Message): Promise<void> {
  const { thread_id, thread_seq, author } = message;
  if (imports) await imports.fillGapBefore(message);
  if (author.kind === 'user') people.askAgain([author.id]);
  if (author.id === me().id && message.client_msg_id === outbox.lastSent.value) lastWritten = message;
  batch(() => {
    messages.journal.change(() => timelines.held(thread_id)?.append(message));
    if (author.id === me().id) outbox.arrived(message);
    stopTyping(author.id);
    if (message.attachments.length) attachmentsChanged(message.channel_id);
    const thread = threads.peek(thread_id);
    if (thread) putThread({ ...thread, last_seq: thread_seq, last_message_at: message.created_at });
  });
  const state = await unread.countMessage(message);
  if (isForMe(message, state)) {
    inbox.changed();
    const isMainThread = channels.peek(state.channel_id)?.main_thread_id === thread_id;
    unreadItems.messageArrived(message, isMainThread || !!state.following);
  }
  if (live.value) listener.value?.messageCreated(message);
}

async function messageChanged(message: Message): Promise<void> {
  messages.journal.change(() => messages.peek(message.id) && messages.put(message));
  inbox.messageChanged(message, unread.mentionsMe(message));
  unreadItems.messageChanged(message);
  if (message.pinned || message.deleted_at) pinsChanged(message.channel_id);
  if (message.deleted_at) {
    forgetWithMessage(message.id);
    attachmentsChanged(message.channel_id);
  }
  await unread.messageChanged(message);
}

function threadChanged(thread: Thread, created: boolean): void {
  putThread(thread);
  const { id: thread_id, channel_id } = thread;
  if (created && !unread.states.peek(thread_id)) {
    unread.states.set(thread_id, {
      thread_id,
      channel_id,
      last_read_seq: 0,
      last_seq: 0,
      unread_count: 0,
      mention_count: 0,
    });
  }
}

/** Forgets a thread, whose messages and runs name the old channel, and fetches it again if it is still readable. */
async function threadMoved(threadId: string): Promise<void> {
  batch(() => {
    timelines.drop(threadId);
    threads.set(threadId, undefined);
    unread.states.set(threadId, undefined);
    runs.deleteWhere((run) => run.thread_id === threadId);
    if (openThreadId.value === threadId) timelines.resets.value++;
  });
  try {
    await Promise.all([loadThread(threadId), unread.load(threadId), loadActiveRuns()]);
  } catch (error) {
    if (!isNotFound(error)) throw error;
    drafts.forget(threadId);
  }
}

function runChanged(run: Run): void {
  const before = runs.peek(run.id);
  if (live.value) awaitHandOver(run);
  runs.put(run);
  inbox.changed();
  unreadItems.runChanged(run);
  if (!agents.peek(run.agent_id)) inBackground(loadAgents());
  if (!live.value) return;
  listener.value?.runChanged(run);

  // Whoever has just asked an agent wants to watch it, if there is room beside the channel.
  const justAsked = !before && lastWritten?.id === run.triggering_message_id && lastWritten.thread_id !== run.thread_id;
  if (justAsked && wide.value && openChannelId.value === run.channel_id && !openThreadId.value) {
    navigate(threadPath({ id: run.thread_id, channel_id: run.channel_id }));
  }
}
