import { Check, ChevronRight, Circle, Minus, X } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { isNotFound, offlineSince } from '../api/client';
import { explain } from '../api/problems';
import type { Run, RunStep, RunUsage } from '../api/types';
import { useMessage } from '../chat/useMessage';
import { Markdown } from '../markdown/Markdown';
import { nameOf } from '../state/directory';
import { awaitedAgent, isActive, loadRun, progress, removedRuns, runNotKept, runs } from '../state/runs';
import { classes, count } from '../ui/format';
import { Spinner, useLoad } from '../ui/load';
import { EndedChain } from './Chain';
import { formatCost } from './cost';
import { FileNotes } from './FileNotes';
import { RunControls } from './RunControls';
import { Elapsed, RunStatus } from './RunStatus';
import { StepDetail } from './StepDetail';
import { useOffline } from './useOffline';
import { describeCause, describeSetup, explainEnding, explainQueue } from './wording';

/** A working run shows its latest steps, and the earlier ones on request. */
const recentSteps = 5;

/** A stopped run posts no reply, so the step with this id is all that tells which files it has changed. */
const changesStep = 'changes';

/** The live view of a run: its state, its steps and its answer so far. Once done, it folds to a summary. */
export function RunBox({ runId }: { runId: string }) {
  const run = runs.get(runId);
  const said = progress.get(runId);
  const [unfolded, setUnfolded] = useState(false);
  // The socket brings the progress of an active run, but may miss its last report.
  const watched = !!run && isActive(run);
  const { error } = useLoad(async () => (watched ? undefined : loadRun(runId)), [runId], [watched]);
  if (!run && removedRuns.get(runId)) return <p class="note">{runNotKept}</p>;
  if (!run)
    return (
      <div class="run">
        <div class="run-head muted">
          {offlineSince.value ? (
            'The steps of this run need a connection.'
          ) : isNotFound(error) ? (
            'This run is no longer kept.'
          ) : error ? (
            explain(error)
          ) : (
            <Spinner />
          )}
        </div>
      </div>
    );

  const active = isActive(run);
  const steps = said?.steps ?? [];
  const shown = unfolded ? steps : active ? steps.slice(-recentSteps) : steps.filter(({ id }) => id === changesStep);
  const usage = unfolded && run.usage && describeUsage(run.usage);
  const foldable = active ? steps.length > recentSteps : steps.length > 0 || !!run.usage;
  const text = run.reply_message_id ? undefined : said?.text;
  const reason = run.state === 'completed' ? '' : (said?.detail ?? explainEnding(run.state_reason));
  return (
    <div class={classes('run', run.state, active && 'active')} role="group" aria-label="Agent run">
      <div class="run-head">
        <RunStatus run={run} />
        <Elapsed run={run} />
        {foldable && (
          <button class="fold" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {steps.length ? count(steps.length, 'step') : 'Details'} <ChevronRight />
          </button>
        )}
        <RunControls run={run} />
      </div>
      {(unfolded || run.cause !== 'message') && <Cause run={run} />}
      <WhyQueued run={run} />
      <Setup run={run} />
      <FileNotes run={run} />
      {!active && reason && <p class="run-note">{reason}</p>}
      {shown.length > 0 && (
        <ol class="steps" aria-live="off">
          {shown.map((step) => (
            <Step key={step.id} step={step} run={run} active={active} />
          ))}
        </ol>
      )}
      {usage && <p class="run-note">{usage}</p>}
      {text && (
        <div class="run-text" aria-live="off">
          <Markdown text={text} whole={active} />
        </div>
      )}
      {run.root_run_id && <EndedChain run={run} />}
    </div>
  );
}

function Cause({ run }: { run: Run }) {
  const trigger = useMessage(run.triggering_message_id);
  return <p class="run-note">{describeCause(run.cause, nameOf(run.triggered_by), trigger)}</p>;
}

function WhyQueued({ run }: { run: Run }) {
  const agentId = awaitedAgent(run);
  const offline = useOffline(agentId);
  const why = agentId && explainQueue(nameOf(agentId), offline ? 'offline' : run.queue_reason);
  return why ? <p class="run-note">{why}</p> : null;
}

function Setup({ run: { setup = {}, usage, agent_id } }: { run: Run }) {
  const cost = usage?.cost_usd !== undefined && `Cost: ${formatCost(usage.cost_usd)}`;
  const settings = [describeSetup(setup), cost].filter(Boolean).join(' · ');
  return (
    <>
      {settings && <p class="run-note">{settings}</p>}
      {setup.acts_alone && (
        <p class="run-note warn">
          {nameOf(agent_id)} acts on its own: it may run commands and change files without asking.
        </p>
      )}
    </>
  );
}

const stepIcons = { pending: Circle, running: Spinner, done: Check, failed: X, unfinished: Minus };

function Step({ step, run, active }: { step: RunStep; run: Run; active: boolean }) {
  const state = step.state ?? 'done';
  // The last steps that a watcher was sent may be older than the run's end.
  const unfinished = state === 'unfinished' || (!active && state !== 'done' && state !== 'failed');
  const Icon = unfinished ? Minus : stepIcons[state];
  return (
    <li class={unfinished ? undefined : state}>
      <span class="step-icon" role="img" aria-label={unfinished ? 'not finished' : state}>
        <Icon />
      </span>
      {step.detail ? <StepDetail step={step} run={run} /> : <span>{step.title}</span>}
    </li>
  );
}

function describeUsage({ model, input_tokens: read, output_tokens: written }: RunUsage): string {
  return [model, read && `${count(read, 'token')} in`, written && `${count(written, 'token')} out`]
    .filter(Boolean)
    .join(' · ');
}
