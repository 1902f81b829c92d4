import { MessageSquareText } from 'lucide-preact';
import type { Message, Thread } from '../api/types';
import { openThreadId, threadPath } from '../router';
import { RunStatus } from '../runs/RunStatus';
import { channels, placeName, threads, threadUnder } from '../state/directory';
import { isImported } from '../state/messages';
import { activeRunIn, lastRunIn, loadLastRun } from '../state/runs';
import { unread } from '../state/stores';
import { classes, count, formatWhen } from '../ui/format';
import { useLoad } from '../ui/load';
import { useSeen } from '../ui/useSeen';

/** How much is in a thread, and whether any of it is new to someone who follows it or is in its conversation. */
export function ThreadFacts({ thread }: { thread: Thread }) {
  const state = unread.states.get(thread.id);
  const forMe = !!state?.following || channels.get(thread.channel_id)?.kind === 'dm';
  const news = state && forMe ? state.unread_count : 0;
  const kept = thread.last_seq - (thread.first_seq ?? 1) + 1;
  return (
    <>
      <b>{kept ? count(kept, 'message') : 'Thread'}</b>
      {news > 0 && <span class="count">{news} new</span>}
      {thread.state === 'closed' && <span>Closed</span>}
      {thread.last_message_at && <span>{formatWhen(thread.last_message_at)}</span>}
    </>
  );
}

/** Says how the last run of a thread ended, unless all went well. A run from before this page is fetched once in view. */
function Outcome({ threadId, hadRun }: { threadId: string; hadRun: boolean }) {
  const [place, seen] = useSeen<HTMLSpanElement>();
  const run = lastRunIn(threadId);
  const wanted = seen && hadRun && !run;
  useLoad(async () => (wanted ? loadLastRun(threadId) : undefined), [threadId, wanted]);
  return (
    <span class="outcome" ref={place}>
      {run && (run.state !== 'completed' || run.missing_files) ? <RunStatus run={run} /> : <MessageSquareText />}
    </span>
  );
}

/**
 * A hook marks a resolved incident twice: with a reaction to its first message, and in the title of its thread. Anyone
 * can add that reaction, so a title that a person has written does not count.
 */
export function isResolved({ id, automation, reactions }: Message): boolean {
  if (!automation || !reactions.some(({ emoji }) => emoji === '✅')) return false;
  const thread = threads.get(threadUnder.get(id));
  return thread?.title_source === 'derived' && thread.title.startsWith('Resolved: ');
}

/** Leads from a message to its thread. While an agent works there, it shows what the agent is doing. */
export function ThreadChip({ parent }: { parent: Message }) {
  const thread = threads.get(threadUnder.get(parent.id));
  if (!thread?.last_seq) return null;
  const run = activeRunIn(thread.id);
  // The one message in the thread of such a run is its anchor.
  const saidNothing =
    parent.quiet && !isImported(parent) && thread.last_seq === 1 && lastRunIn(thread.id)?.state === 'completed';
  return (
    <a
      class={classes('thread-chip', run && `live ${run.state}`, saidNothing && 'said-nothing')}
      href={threadPath(thread)}
      aria-current={openThreadId.value === thread.id}
    >
      {run ? (
        <RunStatus run={run} named />
      ) : (
        <>
          <Outcome threadId={thread.id} hadRun={!!(parent.trigger_state ?? parent.automation)} />
          {saidNothing ? <span>Nothing to report</span> : <ThreadFacts thread={thread} />}
        </>
      )}
      {thread.channel_id !== parent.channel_id && <span>Moved to {placeName(thread.channel_id)}</span>}
    </a>
  );
}
