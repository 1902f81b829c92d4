import type { Run } from '../api/types';

/** Why a mention started nothing, and what to do about it. */
export const refusals = new Map([
  ['multiple_agents_mentioned', 'This mentions more than one agent. Ask one agent per message.'],
  ['agent_not_allowed_here', 'That agent has no access to this channel. An owner can give it access.'],
  ['agent_disabled', 'That agent is disabled. An owner can enable it.'],
  ['no_trigger_right', 'The author may not start agents here. Someone who manages the channel can allow it.'],
  ['run_active_other_agent', 'Another agent is working in this thread. Wait for it or stop it, then ask again.'],
]);

const endings = new Map([
  ['access_revoked', 'The agent or the person who asked lost access, or the thread was moved to other readers.'],
  ['agent_unavailable', 'The agent never picked this up. Check that it is running, then retry.'],
  ['interrupted', 'The agent went silent. Check that it is still running, then retry.'],
  ['cancelled_by_user', ''],
  ['trigger_deleted', 'The message that asked for it was deleted.'],
  ['anchor_deleted', 'Its message in the thread was deleted.'],
  ['reply_refused', 'The answer could not be posted here.'],
  ['agent_failed', 'The agent reported a failure.'],
  ['agent_cancelled', 'The agent stopped by itself.'],
  ['agent_disabled', 'The agent was disabled.'],
]);

/** Explains the code for how a run ended. */
export const explainEnding = (reason = '') => endings.get(reason) ?? reason;

/** A run's state in a few words. */
export function headline(run: Run): string {
  switch (run.state) {
    case 'queued':
      return run.invocation_held_until ? 'Waiting for the file check' : 'Queued';
    case 'running':
      return run.cancel_requested_at ? 'Stopping' : 'Working';
    case 'waiting_input':
      return run.cancel_requested_at ? 'Stopping' : 'Needs an answer';
    case 'completed':
      return 'Done';
    case 'failed':
      return 'Failed';
    case 'cancelled':
      return 'Stopped';
  }
}
