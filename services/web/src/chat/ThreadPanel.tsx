import { ArrowLeft, CircleCheck, FolderInput, Pencil, RotateCcw, X } from 'lucide-preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { api, isNotFound, offlineSince } from '../api/client';
import type { Channel, Thread } from '../api/types';
import { agentOf } from '../direct/agents';
import { Removed } from '../retention/notes';
import { address, channelPath, navigate, threadPath } from '../router';
import { rightsIn } from '../state/access';
import { loadThread, myId, placeName, threads } from '../state/directory';
import { expiredThreads } from '../state/expiry';
import { planOf } from '../state/planned';
import { realThreadOf } from '../state/unsent';
import { touch, wide } from '../state/view';
import { request } from '../ui/actions';
import { GuestsLabel } from '../ui/Avatar';
import { IconButton, Label } from '../ui/controls';
import { Dialog, openDialog } from '../ui/Dialog';
import { isComposing } from '../ui/keys';
import { lazy } from '../ui/lazy';
import { Pending, useLoad } from '../ui/load';
import { Menu, MenuItem } from '../ui/Menu';
import { focusComposer } from './compose';
import { Conversation } from './Conversation';
import { FollowButton } from './following';
import { MessageRow } from './MessageRow';
import { titleOf } from './ThreadList';
import { useMessage } from './useMessage';

const EditThread = lazy(
  async () => (await import('./ThreadDialogs')).EditThread,
  (notice) => <Dialog title="Edit thread">{notice}</Dialog>,
);

const GoneThread = lazy(async () => (await import('./GoneThread')).GoneThread);

const MoveThread = lazy(
  async () => (await import('./ThreadDialogs')).MoveThread,
  (notice) => <Dialog title="Move thread">{notice}</Dialog>,
);

export function ThreadPanel({ channel, threadId }: { channel: Channel; threadId: string }) {
  const thread = threads.get(threadId);
  const plan = planOf(threadId);
  const opened = realThreadOf(threadId);
  const loading = useLoad(async () => plan ?? loadThread(threadId), [threadId], [!thread]);
  const parent = useMessage(thread?.parent_message_id ?? plan?.parentId);
  // A thread that the offline copy lacks can be written in, and its composer must outlast the loading.
  const openedOffline = useRef(!!offlineSince.peek()).current && !isNotFound(loading.error);
  const close = () => navigate(channelPath(channel.id));
  const parentless = thread?.kind === 'thread' && !thread.parent_message_id;
  const fresh = parentless && !!agentOf(channel);
  // Only in a forum and with an agent does a thread begin without a message above it. One that has moved has a title.
  const orphaned = parentless && !fresh && channel.kind !== 'forum' && !thread.title && (thread.first_seq ?? 1) === 1;
  const Heading = wide.value ? 'h2' : 'h1';

  // A thread that opens by itself must not take the focus from someone who is writing.
  useEffect(() => {
    const busy = document.activeElement instanceof HTMLTextAreaElement || address.value.searchParams.has('at');
    if (!busy && !touch.value) focusComposer(threadId);
  }, []);

  // A planned thread gives way to the real one, whoever has opened that, and typing goes on there.
  useLayoutEffect(() => {
    if (!opened) return;
    if (document.activeElement?.matches('.thread textarea')) focusComposer(opened);
    navigate(threadPath({ id: opened, channel_id: channel.id }), 'replace');
  }, [opened]);

  useEffect(() => {
    if (thread && thread.channel_id !== channel.id) navigate(threadPath(thread) + address.value.search, 'replace');
  }, [thread?.channel_id]);

  return (
    <section
      class="pane thread"
      aria-label="Thread"
      onKeyDown={(event) => event.key === 'Escape' && !isComposing(event) && close()}
    >
      <header class="bar">
        {!wide.value && <IconButton icon={ArrowLeft} label={`Back to ${placeName(channel.id)}`} onClick={close} />}
        <Heading class="grow">{thread ? titleOf(thread) : plan ? 'New thread' : 'Thread'}</Heading>
        {!wide.value && <GuestsLabel channel={channel} />}
        {thread?.state === 'closed' && <Label>Closed</Label>}
        {thread && thread.kind !== 'main' && <FollowButton threadId={threadId} />}
        {thread && <ThreadMenu thread={thread} />}
        {wide.value && <IconButton icon={X} label="Close panel" onClick={close} />}
      </header>
      {(thread ?? plan?.parentId ?? openedOffline) ? (
        <Conversation
          channel={channel}
          threadId={threadId}
          prompt={thread?.state === 'closed' ? 'Reply to reopen' : fresh ? `Message ${placeName(channel.id)}` : 'Reply'}
          intro={
            parent ? (
              <div class="parent">
                <MessageRow message={parent} asParent />
              </div>
            ) : orphaned || (plan && parent === null) ? (
              <Removed channel={channel}>The message that began this thread was removed.</Removed>
            ) : (
              fresh && (
                <p class="fresh-session muted">
                  {placeName(channel.id)} starts afresh here, without your other messages.
                </p>
              )
            )
          }
        />
      ) : (expiredThreads.get(threadId) ?? isNotFound(loading.error)) ? (
        <GoneThread threadId={threadId} />
      ) : (
        <Pending of={loading} />
      )}
    </section>
  );
}

function ThreadMenu({ thread }: { thread: Thread }) {
  const { write, manage } = rightsIn(thread.channel_id);
  const params = { path: { thread_id: thread.id } };
  if (!write) return null;
  return (
    <Menu label="Thread actions">
      {(manage || thread.created_by === myId.value) && (
        <MenuItem icon={Pencil} onClick={() => openDialog(<EditThread thread={thread} />)}>
          Edit thread
        </MenuItem>
      )}
      {thread.state === 'open' ? (
        <MenuItem icon={CircleCheck} onClick={() => request(api.POST('/threads/{thread_id}/close', { params }))}>
          Close thread
        </MenuItem>
      ) : (
        <MenuItem icon={RotateCcw} onClick={() => request(api.POST('/threads/{thread_id}/reopen', { params }))}>
          Reopen thread
        </MenuItem>
      )}
      {manage && (
        <MenuItem icon={FolderInput} onClick={() => openDialog(<MoveThread thread={thread} />)}>
          Move thread
        </MenuItem>
      )}
    </Menu>
  );
}
