import type { Agent, Message, Run, RunCause, RunQueueReason, RunSetup, TriggerOutcome } from '../api/types';
import type { Lack } from './unready';

/** Why a mention started nothing, and what to do about it. */
const refusals = new Map([
  ['multiple_agents_mentioned', 'This mentions more than one agent. Ask one agent per message.'],
  ['agent_not_allowed_here', 'That agent has no access to this channel. An owner can give it access.'],
  ['agent_disabled', 'That agent is disabled. An owner can enable it.'],
  ['no_trigger_right', 'The author may not start agents here. Someone who manages the channel can allow it.'],
  ['run_active_other_agent', 'Another agent is working in this thread. Wait for it or stop it, then ask again.'],
  ['budget_exhausted', 'That agent has used its budget for the last 24 hours. Try later, or ask an owner to raise it.'],
  [
    'handoffs_off',
    'Hand-offs are off in this channel. Mention that agent yourself, or ask someone who manages the channel to allow them.',
  ],
  ['chain_limit', 'This chain of hand-offs is as long as it may be. To go on, mention that agent yourself.'],
]);

/** The refusals that mean something else when no person has written the message, by who has. */
const refusalsOfPrograms = new Map([
  [
    'agent no_trigger_right',
    'An agent hands off only in the reply that completes its run, and only on the authority of people who may start agents here. Mention that agent yourself.',
  ],
  [
    'agent run_active_other_agent',
    'A person’s message was waiting, and came first. Mention that agent yourself once its run has ended.',
  ],
  ['agent multiple_agents_mentioned', 'An agent can hand off to only one other. Mention one of them yourself.'],
  [
    'app no_trigger_right',
    'An app’s mention starts no agent. Someone who manages the channel can add a hook that does.',
  ],
  [
    'automation no_trigger_right',
    'Its sponsor may no longer start agents here. Someone who manages the channel can take it over.',
  ],
]);

/** Why a message started no agent, and what to do about it. It gives nothing for the reason of a run that did start. */
export function explainRefusal({ author, automation, trigger_state_reason: reason = '' }: Message): string | undefined {
  return refusalsOfPrograms.get(`${automation ? 'automation' : author.kind} ${reason}`) ?? refusals.get(reason);
}

/** What started a run, and on whose authority it works. The trigger, once it is loaded, has the names. */
export function describeCause(cause: RunCause, person: string, trigger?: Message | null): string {
  if (cause === 'message') return `Asked by ${person}`;
  const automation = trigger?.automation ? `the ${cause} “${trigger.automation.name}”` : `a ${cause}`;
  const start =
    cause === 'handoff' ? `Handed off by ${trigger?.author.display_name ?? 'an agent'}` : `Started by ${automation}`;
  return `${start} on behalf of ${person}`;
}

/** Why a message that is being written will reach no agent. */
export const refusalsAhead = new Map([
  ...[...refusals].map(([reason, why]) => [reason, `No agent will start. ${why}`] as const),
  ['no_trigger_right', 'You may not start or instruct agents here. Someone who manages the channel can allow it.'],
  ['direct_conversation', 'Agents do not read conversations between people. Ask in a channel.'],
]);

/** What a message for an agent will do. `run` is the active one of its thread, and an unknown outcome is undefined. */
export function describeForecast(
  outcome: TriggerOutcome | undefined,
  name: string,
  run: Pick<Run, 'state' | 'cancel_requested_at'> | undefined,
  offline: boolean,
): string {
  if (outcome === 'start') return `This message starts ${name}${offline ? ', who is offline now' : ''}.`;
  if (outcome === 'answer') return `This message answers ${name}’s question.`;
  if (outcome !== 'followup') return `This message is for ${name}.`;
  if (run?.cancel_requested_at) return `${name} is stopping, and will not answer this message.`;
  if (run?.state === 'waiting_input') return `This message goes to ${name}. It neither approves nor denies.`;
  return `This message goes to ${name}, as a follow-up.`;
}

export const explainEdit = ({ display_name }: Agent) =>
  `An edit starts no agent. To ask ${display_name}, send a new message.`;

export const explainQuote = ({ display_name, handle }: Agent) =>
  `A quote starts no agent. To ask ${display_name}, mention @${handle}.`;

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
export const explainEnding = (reason = '') => endings.get(reason) ?? '';

/** What a run waits for, as a part of a sentence. */
export const describeAwaited = ({ file, lacks }: Lack) => `the ${lacks} of ${file.original_name}`;

/** What a run had to do without. */
export function describeMissing({ file: { original_name: name }, lacks }: Lack): string {
  if (lacks === 'check') return `The agent did not get ${name}, which had not been checked yet.`;
  if (lacks === 'release') return `The agent did not get ${name}, which was blocked.`;
  return `The agent did not get the ${lacks} of ${name} in time.`;
}

function holdHeadline({ awaited_files: awaited = [] }: Run): string {
  const lacks = awaited.map((file) => file.lacks);
  if (lacks.includes('check')) return 'Waiting for the file check';
  return lacks.includes('text') ? 'Waiting for the text of a file' : 'Waiting for the transcript';
}

const queueHeadlines = { busy: 'Queued, agent busy', waiting_for_people: 'Queued, agent waits for people' };

const queueReasons = {
  offline: 'is offline, and starts on this when it connects.',
  busy: 'is busy with other runs, and starts on this when it has room.',
  waiting_for_people: 'is waiting for people to answer in other runs, and starts on this when it has room.',
};

/** Why an agent has not started a run, if that is known. */
export const explainQueue = (name: string, reason: RunQueueReason | 'offline' | undefined) =>
  reason && `${name} ${queueReasons[reason]}`;

/** The mode and the model of a run, as far as its agent has named them. */
export const describeSetup = ({ mode, model }: RunSetup) =>
  [mode && `Mode: ${mode}`, model && `Model: ${model}`].filter(Boolean).join(' · ');

/** A run's state in a few words. */
export function headline(run: Run): string {
  switch (run.state) {
    case 'queued':
      if (run.invocation_held_until) return holdHeadline(run);
      return run.queue_reason ? queueHeadlines[run.queue_reason] : 'Queued';
    case 'running':
      return run.cancel_requested_at ? 'Stopping' : 'Working';
    case 'waiting_input':
      return run.cancel_requested_at ? 'Stopping' : 'Needs an answer';
    case 'completed':
      return run.missing_files ? 'Done, but lacked a file' : 'Done';
    case 'failed':
      return 'Failed';
    case 'cancelled':
      return 'Stopped';
  }
}

/** Completes a sentence that begins with the name of an agent whose run has ended. */
export const runNews: Partial<Record<Run['state'], string>> = {
  completed: 'has finished',
  failed: 'could not finish',
  cancelled: 'was stopped',
};
