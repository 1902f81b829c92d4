import { ArrowRight } from 'lucide-preact';
import type { Run } from '../api/types';
import { messagePath } from '../router';
import { chainEnds, chainOf, isGoing, loadChain, rootOf } from '../state/chains';
import { nameOf } from '../state/directory';
import { runs } from '../state/runs';
import { useLoad } from '../ui/load';
import { describeTotal } from './cost';
import { RunControls } from './RunControls';
import { RunStatus, stateIcons } from './RunStatus';
import { headline } from './wording';

/** Who handed to whom in the chain that ends with a run, and what all of it has cost. */
export function ChainPath({ last }: { last: Run }) {
  const root = rootOf(last);
  // A total of only some runs would be wrong. The first run goes when all that is held is forgotten, or with retention.
  const whole = useLoad(() => loadChain(root), [root], [!runs.get(root)]).value && runs.get(root);
  const chain = chainOf(last);
  return (
    <div class="chain">
      <ol aria-label="Hand-offs" aria-live="off">
        {chain.map((run, i) => {
          const Icon = stateIcons[run.state];
          return (
            <li key={run.id}>
              {i > 0 && <ArrowRight />}
              <span class={`run-status ${run.state}`} role="img" aria-label={headline(run)}>
                <Icon />
              </span>
              <a href={messagePath(run.anchor_message_id ?? run.triggering_message_id)}>
                <bdi>{nameOf(run.agent_id)}</bdi>
                {run.retry_of && ' again'}
              </a>
            </li>
          );
        })}
      </ol>
      {whole && <span>{describeTotal(chain)}</span>}
    </div>
  );
}

/** Sums up a chain that has ended, in the box of its last run. */
export function EndedChain({ run }: { run: Run }) {
  const isLast = chainEnds.value.get(rootOf(run))?.id === run.id;
  return isLast && !isGoing(run) ? <ChainPath last={run} /> : null;
}

/** Shows the chain that is at work in a thread. It stays in one place while the runs change, and so does its Stop. */
export function ChainBar({ threadId }: { threadId: string }) {
  const last = [...chainEnds.value.values()].findLast(
    (run) => run.root_run_id && run.thread_id === threadId && isGoing(run),
  );
  if (!last) return null;
  return (
    <div class="run active chain-bar" role="group" aria-label="Chain of agents">
      <ChainPath last={last} />
      <div class="run-head">
        <RunStatus run={last} named />
        <RunControls run={last} forChain />
      </div>
    </div>
  );
}
