import type { Run } from '../api/types';
import { allOf, formatClock } from '../ui/format';
import { isMadeUp, useLacks } from './unready';
import { describeAwaited, describeMissing } from './wording';

/** Says which files a run is waiting for, and which it had to do without. */
export function FileNotes({ run }: { run: Run }) {
  const awaited = allOf(useLacks(run.awaited_files).map(describeAwaited));
  const missing = useLacks(run.missing_files);
  return (
    <>
      {awaited && (
        <p class="run-note">
          {run.invocation_held_until
            ? `The agent waits for ${awaited}, until ${formatClock(run.invocation_held_until)} at the latest.`
            : `A message for the agent waits for ${awaited}.`}
        </p>
      )}
      {missing.map((lack) => (
        <p key={lack.file.id} class="run-note warn">
          {describeMissing(lack)} {isMadeUp(lack) && 'It is ready now.'}
        </p>
      ))}
    </>
  );
}
