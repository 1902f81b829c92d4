import { isNotFound } from '../api/client';
import type { Message } from '../api/types';
import { threadPath } from '../router';
import { displayName, latest, loadThread, placeName, threads } from '../state/directory';
import { goesBack } from '../state/messages';
import { useLoad } from '../ui/load';
import { titleOf } from './ThreadList';

/** A line that the server has written. */
export function SystemLine({ message }: { message: Message }) {
  if (goesBack(message)) return <p class="system-line">Older messages follow, which were imported.</p>;
  const text = message.system_code === 'thread.reopened' ? 'The thread was reopened.' : message.content_md;
  return (
    <p class="system-line">
      {message.linked_thread_id ? <MovedIn line={message} threadId={message.linked_thread_id} /> : text}
    </p>
  );
}

/** The line holds only the id, so that nobody sees the title of a thread that has since moved out of their reach. */
function MovedIn({ line, threadId }: { line: Message; threadId: string }) {
  const thread = threads.get(threadId);
  const loading = useLoad(() => loadThread(threadId), [threadId], [!thread]);
  const mover = <bdi>{displayName(latest(line.author))}</bdi>;
  if (!thread && isNotFound(loading.error))
    return <span>{mover} moved a thread here. It is now in a channel that you cannot read, or no longer kept.</span>;
  return (
    <span>
      {mover} moved{' '}
      <a href={threadPath(thread ?? { id: threadId, channel_id: line.channel_id })}>
        <bdi>{thread ? titleOf(thread) : 'a thread'}</bdi>
      </a>{' '}
      here.{thread && thread.channel_id !== line.channel_id && ` It is now in ${placeName(thread.channel_id)}.`}
    </span>
  );
}
