import { batch } from '@preact/signals';

/** Keeps an answer from undoing what events have said while it was on its way. */
export class Journal {
  private readonly pending = new Set<(() => void)[]>();

  /** Applies an event's change now, and again after each answer that may be older than it. */
  change(change: () => void): void {
    change();
    for (const changes of this.pending) changes.push(change);
  }

  async fetch<T>(fetch: () => Promise<T>, store: (answer: T) => void): Promise<T> {
    const changes: (() => void)[] = [];
    this.pending.add(changes);
    const answer = await fetch().finally(() => this.pending.delete(changes));
    batch(() => {
      store(answer);
      for (const change of changes) change();
    });
    return answer;
  }
}
