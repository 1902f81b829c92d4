import { batch, computed } from '@preact/signals';
import { all, api, call, isNotFound } from '../api/client';
import { sendFocus } from '../api/gateway';
import type { Run, RunState } from '../api/types';
import { createProgress } from './progress';
import { Table, VersionedTable } from './table';

const activeStates: RunState[] = ['waiting_input', 'running', 'queued'];

export const runs = new VersionedTable<Run>();

/** The runs that a message or a list still names, and that retention has removed. */
export const removedRuns = new Table<true>();

export const runNotKept = 'This run is no longer kept.';

/** What runs have said. It is kept apart, because `run.state_changed` brings a later version without it. */
export const progress = createProgress({ askForWholeState: sendFocus });

export const isActive = (run: Run) => activeStates.includes(run.state);

/** The agent of a run that waits for nothing but that agent. */
export const awaitedAgent = (run: Run) =>
  run.state === 'queued' && !run.invocation_held_until ? run.agent_id : undefined;

/** Newest first. */
export const activeRuns = computed(() => runs.values().filter(isActive).reverse());

export const activeRunIn = (threadId: string) => activeRuns.value.find((run) => run.thread_id === threadId);

/** The runs that are held and have ended, the last to end first. */
export const endedRuns = computed(() =>
  runs
    .values()
    .filter((run) => !isActive(run))
    .reverse()
    .sort((a, b) => Date.parse(b.finished_at ?? b.queued_at) - Date.parse(a.finished_at ?? a.queued_at)),
);

/** All that `run.state_changed` tells of. */
const describeState = (run: Run) =>
  JSON.stringify([
    run.state,
    run.cancel_requested_at,
    run.invocation_held_until,
    run.awaited_files,
    run.missing_files,
    run.queue_reason,
    run.setup,
  ]);

/** Keeps a run that came with its text and steps. */
export function putRun(run: Run): void {
  const held = runs.peek(run.id);
  batch(() => {
    removedRuns.set(run.id, undefined);
    progress.put(run);
    // Most reports change only the progress, and need not wake all who show the run's state.
    const unchanged = held && describeState(held) === describeState(run);
    if (!unchanged) runs.put({ ...run, status_line: undefined, text: undefined, steps: [], detail: undefined });
  });
}

/** Drops what runs said along with a message that has been deleted, as the server has. */
export function forgetWithMessage(messageId: string): void {
  progress.deleteWhere((_, id) => runs.peek(id)?.reply_message_id === messageId);
  for (const run of runs.values()) {
    const said = progress.peek(run.id);
    if (run.triggering_message_id === messageId && said?.detail)
      progress.set(run.id, { ...said, version: said.version + 1, detail: undefined });
  }
}

export function removeRun(id: string): void {
  removedRuns.set(id, true);
  runs.set(id, undefined);
  progress.deleteWhere((_, runId) => runId === id);
}

/** Keeps the answer to a request about a run. No event tells that its own period has ended, so that shows here. */
export async function keepRun(id: string, answer: Promise<Run>): Promise<void> {
  try {
    putRun(await answer);
  } catch (error) {
    if (!isNotFound(error)) throw error;
    removeRun(id);
    throw new Error(runNotKept, { cause: error });
  }
}

export const loadRun = (run_id: string) =>
  keepRun(run_id, call(api.GET('/runs/{run_id}', { params: { path: { run_id } } })));

export async function loadActiveRuns(): Promise<void> {
  (await all((page) => api.GET('/runs', { params: { query: { ...page, active: true } } }))).forEach(putRun);
}

/** The newest run of a thread among those that are held. */
export const lastRunIn = (threadId: string) => runs.values().findLast((run) => run.thread_id === threadId);

export async function loadLastRun(thread_id: string): Promise<void> {
  (await call(api.GET('/runs', { params: { query: { thread_id, limit: 1 } } }))).items.forEach(putRun);
}
