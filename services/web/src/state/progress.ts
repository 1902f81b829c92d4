import type { Run, RunProgressPayload, RunStep } from '../api/types';
import { Table } from './table';

/** What a run has said so far. */
export type Progress = Pick<Run, 'version' | 'status_line' | 'text' | 'steps' | 'detail'> & { progress_seq: number };

/** How long the whole state may take to come before a further gap asks for it again. */
export const askAgainAfterMs = 2000;

interface Dependencies {
  /** Makes the server send the whole state of the watched runs. */
  askForWholeState: () => void;
}

/**
 * Makes the store of what runs have said, by run. A watcher gets the whole state once and then only what was added.
 * Additions may be lost, so each names the `progress_seq` that it continues, and a gap asks for the whole state.
 */
export function createProgress({ askForWholeState }: Dependencies) {
  const table = new Table<Progress>();
  let askedAt = -Infinity;

  /** Takes a run that came with its text and steps, unless later ones are held. */
  function put({ id, version, progress_seq = 0, status_line, text, steps, detail }: Run): void {
    const held = table.peek(id);
    askedAt = -Infinity;
    const whole = { version, progress_seq, status_line, text, steps, detail };
    if (!held || (progress_seq - held.progress_seq || version - held.version) >= 0) table.set(id, whole);
    else if (version > held.version) table.set(id, { ...held, version, detail });
  }

  /** Takes what a run has added. */
  function add(added: RunProgressPayload): void {
    const held = table.peek(added.run_id);
    if (held && added.progress_seq <= held.progress_seq) return;
    if (held?.progress_seq === added.previous_seq) {
      table.set(added.run_id, {
        ...held,
        progress_seq: added.progress_seq,
        text: (held.text ?? '') + (added.text_delta ?? ''),
        status_line: added.status_line ?? held.status_line,
        steps: mergeSteps(held.steps.slice(added.dropped_steps), added.steps ?? []),
      });
    } else if (Date.now() - askedAt >= askAgainAfterMs) {
      askedAt = Date.now();
      askForWholeState();
    }
  }

  return Object.assign(table, { put, add });
}

/** A Map keeps the place of a key that is set again. */
const mergeSteps = (held: RunStep[], changed: RunStep[]) => [
  ...new Map([...held, ...changed].map((step) => [step.id, step])).values(),
];
