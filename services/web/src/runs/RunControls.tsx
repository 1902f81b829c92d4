import { RotateCcw, Square } from 'lucide-preact';
import { api, call } from '../api/client';
import type { Run } from '../api/types';
import { rightsIn } from '../state/access';
import { me } from '../state/directory';
import { isActive, putRun, runs } from '../state/runs';
import { attempt } from '../ui/actions';

/** Stop or Retry, for the person who started a run and for those who manage its channel. */
export function RunControls({ run }: { run: Run }) {
  if (run.triggered_by !== me().id && !me().owner && !rightsIn(run.channel_id).manage) return null;
  const params = { path: { run_id: run.id } };
  if (isActive(run)) {
    const stop = () => attempt(call(api.POST('/runs/{run_id}/cancel', { params })).then(putRun));
    return run.cancel_requested_at ? null : (
      <button class="button small" onClick={stop}>
        <Square fill="currentColor" /> Stop
      </button>
    );
  }
  const retried = runs.values().some((other) => other.retry_of === run.id);
  if (run.state === 'completed' || run.state_reason === 'trigger_deleted' || retried) return null;
  const retry = () => attempt(call(api.POST('/runs/{run_id}/retry', { params })).then(putRun));
  return (
    <button class="button small" onClick={retry}>
      <RotateCcw /> Retry
    </button>
  );
}
