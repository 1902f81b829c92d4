import { MessageSquareText } from 'lucide-preact';
import { UnsentSection } from '../shell/UnsentSection';
import { expiredThreads } from '../state/expiry';
import { Empty } from '../ui/load';

/** Stands for a thread that cannot be opened, with what the person has written there and not sent. */
export function GoneThread({ threadId }: { threadId: string }) {
  const expired = expiredThreads.get(threadId);
  return (
    <div class="scroll">
      <div class="page">
        <Empty
          icon={MessageSquareText}
          title={expired ? 'This thread is no longer kept' : 'This thread is not available'}
        >
          <p>
            {expired
              ? 'Its messages have reached the age at which this channel removes them.'
              : 'It is no longer kept, or has moved to a channel that you cannot read. Ask someone who manages this channel.'}
          </p>
        </Empty>
        <UnsentSection threadId={threadId} />
      </div>
    </div>
  );
}
