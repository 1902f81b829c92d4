import { CheckCheck, CircleAlert, CircleStop } from 'lucide-preact';
import type { Message } from '../api/types';
import { threadUnder } from '../state/directory';
import { explainEnding, refusals } from './wording';

/** Says what became of a message that was meant for an agent, where no run box beside it does. */
export function TriggerNote({ message }: { message: Message }) {
  const { trigger_state: state, trigger_state_reason: reason = '' } = message;
  if (state === 'followup_delivered')
    return (
      <p class="note">
        <CheckCheck /> The agent has taken this into account.
      </p>
    );
  if (state === 'cancelled' && threadUnder.get(message.id))
    return (
      <p class="note">
        <CircleStop /> The run was stopped.
      </p>
    );
  if (state !== 'failed') return null;
  const refusal = refusals.get(reason);
  return (
    <p class="note warn">
      <CircleAlert /> {refusal ? `No agent started. ${refusal}` : `The run failed. ${explainEnding(reason)}`}
    </p>
  );
}
