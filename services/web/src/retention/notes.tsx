// What every reader of a channel is told of its retention.
import { Timer } from 'lucide-preact';
import type { Channel } from '../api/types';
import { retentionOf } from '../state/directory';
import { openDialog } from '../ui/Dialog';
import { count } from '../ui/format';
import { RetentionDialog } from './lazy';

const keptFor = (days: number) => `Messages here are kept for ${count(days, 'day')}`;

/** Says in a channel's header how long it keeps messages, unless that is for good. */
export function RetentionMark({ channel }: { channel: Channel }) {
  const days = retentionOf(channel);
  if (!days) return null;
  return (
    <button
      class="retention-mark"
      aria-label={keptFor(days)}
      title={keptFor(days)}
      onClick={() => openDialog(<RetentionDialog channelId={channel.id} />)}
    >
      <Timer /> {count(days, 'day')}
    </button>
  );
}

/** Stands where messages were that retention has removed. */
export function Removed({ channel, children }: { channel: Channel; children: string }) {
  const days = retentionOf(channel);
  return (
    <p class="not-kept">
      <Timer /> {children} {days > 0 && `${keptFor(days)}.`}
    </p>
  );
}
