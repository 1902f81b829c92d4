import { Upload } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Channel } from '../api/types';
import { address, openThreadId } from '../router';
import { ChainBar } from '../runs/Chain';
import { rightsIn, whyNotWritable, writesIn } from '../state/access';
import { planOf } from '../state/planned';
import { timelines, unread } from '../state/stores';
import { attachFiles } from './compose';
import { Composer } from './Composer';
import { History } from './History';
import { PlannedHistory } from './PlannedHistory';

interface Props {
  channel: Channel;
  threadId: string;
  /** The label of the composer. */
  prompt: string;
  intro: ComponentChildren;
}

/** A thread's messages above its composer. Files can be dropped anywhere on it. */
export function Conversation({ channel, threadId, prompt, intro }: Props) {
  const timeline = useMemo(() => timelines.open(threadId), [threadId, timelines.resets.value]);
  const [dragging, setDragging] = useState(false);
  const writes = writesIn(channel.id, threadId);
  const uploads = writes && rightsIn(channel.id).upload;
  // ?at= names a message of the innermost thread in the address.
  const target = useMemo(() => {
    const seq = Number(address.value.searchParams.get('at'));
    return Number.isSafeInteger(seq) && seq > 0 && (openThreadId.value ?? threadId) === threadId ? { seq } : undefined;
  }, [address.value]);
  useLayoutEffect(() => () => unread.leave(threadId), [threadId]);

  return (
    <div
      class="conversation"
      onDragOver={(event) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        event.dataTransfer.dropEffect = uploads ? 'copy' : 'none';
        setDragging(uploads);
      }}
      onDragLeave={() => setDragging(false)}
      onDrop={(event) => {
        setDragging(false);
        if (!event.dataTransfer?.files.length) return;
        event.preventDefault();
        if (uploads) attachFiles(threadId, channel.id, [...event.dataTransfer.files]);
      }}
    >
      {planOf(threadId) ? (
        <PlannedHistory threadId={threadId} intro={intro} />
      ) : (
        <History key={timeline} channel={channel} timeline={timeline} target={target} intro={intro} />
      )}
      <ChainBar threadId={threadId} />
      {writes ? (
        <Composer threadId={threadId} channelId={channel.id} label={prompt} />
      ) : (
        <p class="callout no-composer">{whyNotWritable(channel)}</p>
      )}
      {dragging && (
        <div class="drop-zone">
          <Upload /> Drop files to attach them
        </div>
      )}
    </div>
  );
}
