import type { Channel, RetentionPreview } from '../api/types';
import { ExportRows } from '../exports/ExportRows';
import { FormDialog } from '../ui/Dialog';
import { Check } from '../ui/Form';
import { allOf, count, formatMoment } from '../ui/format';
import { describePeriod } from './periods';

interface Props {
  name: string;
  days: number;
  preview: RetentionPreview;
  /** Those that can be exported first. */
  channels: Channel[];
  save: () => Promise<void>;
}

function describeLoss({ messages, with_files, pinned, channels, before }: RetentionPreview): string {
  if (!messages) return `No message is from before ${formatMoment(before)}, so none is removed now.`;
  const among = [
    ...(with_files ? [`${with_files.toLocaleString()} with files`] : []),
    ...(pinned ? [`${pinned.toLocaleString()} pinned`] : []),
  ];
  const where = channels > 1 ? ` in ${count(channels, 'channel')}` : '';
  return `This removes ${count(messages, 'message')}${where} from before ${formatMoment(before)} at once${among.length ? `, among them ${allOf(among)}` : ''}.`;
}

/** Shows what a shorter period removes, and offers to export that first. */
export function ConfirmRemoval({ name, days, preview, channels, save }: Props) {
  const { messages } = preview;
  return (
    <FormDialog
      title={`Keep messages in ${name} ${describePeriod(days)}?`}
      submit={messages ? `Remove ${count(messages, 'message')}` : 'Set the period'}
      danger
      onSubmit={save}
    >
      <p class="callout warn">
        {describeLoss(preview)} From then on, each message is removed with its files when it is {count(days, 'day')}{' '}
        old. This cannot be undone.
      </p>
      <Check label="I understand that removed messages are gone for everyone" name="understood" required />
      {messages > 0 && (
        <>
          <p>To keep a copy, export and download it first. An export is withdrawn when a message in it is removed.</p>
          <ExportRows subjects={channels.map(({ id }) => ({ channel_id: id }))} />
        </>
      )}
    </FormDialog>
  );
}
