import { useEffect } from 'preact/hooks';
import { outbox } from '../state/stores';
import { visibleThreads } from '../state/view';
import { toast } from '../ui/actions';

/** Tells someone who has sent a file and moved on that it turned out to need their decision. */
export function UnsentNotice() {
  const newest = outbox.stuck.value.findLast(({ refusal }) => !refusal);
  useEffect(() => {
    if (newest && !visibleThreads.value.includes(newest.threadId))
      toast('A message waits for you, because a file may reveal a location. You find it in your inbox.', () =>
        outbox.stuck.value.some(({ body }) => body.client_msg_id === newest.body.client_msg_id),
      );
  }, [newest?.body.client_msg_id]);
  return null;
}
