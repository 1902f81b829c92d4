import { RotateCcw, Square } from 'lucide-preact';
import { api, call } from '../api/client';
import type { Run } from '../api/types';
import { rightsIn } from '../state/access';
import { isGoing } from '../state/chains';
import { me } from '../state/directory';
import { isActive, keepRun, runs } from '../state/runs';
import { attempt } from '../ui/actions';
import { isMadeUp, useLacks } from './unready';

/**
 * Stop, Retry or Run again, for the person who started a run and for those who manage its channel. A chain has one
 * Stop, which stands where the chain is shown as a whole: there, `forChain` is set and `run` is its last.
 */
export function RunControls({ run, forChain }: { run: Run; forChain?: boolean }) {
  const missing = useLacks(run.missing_files);
  if (run.triggered_by !== me().id && !me().owner && !rightsIn(run.channel_id).manage) return null;
  const params = { path: { run_id: run.id } };
  if (forChain ? isGoing(run) : isActive(run)) {
    if (run.cancel_requested_at || (run.root_run_id && !forChain)) return null;
    // If the run has handed off meanwhile, the server stops the one that took over.
    const stop = () => attempt(keepRun(run.id, call(api.POST('/runs/{run_id}/cancel', { params }))));
    return (
      <button class="button small" onClick={stop}>
        <Square fill="currentColor" /> {run.root_run_id ? 'Stop chain' : 'Stop'}
      </button>
    );
  }
  const retried = runs.values().some((other) => other.retry_of === run.id);
  const completed = run.state === 'completed';
  if ((completed && !missing.some(isMadeUp)) || run.state_reason === 'trigger_deleted' || retried) return null;
  const retry = () => attempt(keepRun(run.id, call(api.POST('/runs/{run_id}/retry', { params }))));
  return (
    <button class="button small" onClick={retry}>
      <RotateCcw /> {completed ? 'Run again' : 'Retry'}
    </button>
  );
}
