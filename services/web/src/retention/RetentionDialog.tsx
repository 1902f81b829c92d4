import type { Channel } from '../api/types';
import { rightsIn } from '../state/access';
import { channels, me, retentionOf, spaces } from '../state/directory';
import { Section } from '../ui/controls';
import { Dialog, openDialog } from '../ui/Dialog';
import { EditChannelRetention } from './EditRetention';
import { describePeriod } from './periods';

/** Tells a reader how long a channel keeps messages. */
export function RetentionDialog({ channelId }: { channelId: string }) {
  const channel = channels.get(channelId);
  return (
    <Dialog title="Retention" look="brief">
      {channel ? <ChannelRetention channel={channel} /> : <p>You no longer have access to this channel.</p>}
    </Dialog>
  );
}

function whoDecides(channel: Channel): string {
  if (channel.kind === 'dm') return 'Whoever runs this server sets this for all direct conversations.';
  if (channel.retention_days !== undefined) return 'Those who manage this channel have set this.';
  return `This channel follows its space, ${spaces.get(channel.space_id)?.name ?? ''}.`;
}

/** Says how long a channel keeps messages, and lets its managers change that. */
export function ChannelRetention({ channel }: { channel: Channel }) {
  const days = retentionOf(channel);
  const manages = channel.kind !== 'dm' && (me().owner || rightsIn(channel.id).manage);
  const consequence = days ? 'Older ones are removed with their files, also if they are pinned. ' : '';
  return (
    <Section
      title={`Messages are kept ${describePeriod(days)}`}
      about={consequence + whoDecides(channel)}
      action={
        manages && (
          <button class="button" onClick={() => openDialog(<EditChannelRetention channel={channel} />)}>
            Change
          </button>
        )
      }
    />
  );
}
