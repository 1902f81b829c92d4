import { signal } from '@preact/signals';
import { Table } from '../state/table';

/** The message that the next one in a thread will quote, by thread. */
export const quoting = new Table<string>();

/** The message that is being edited. */
export const editing = signal<string>();

/** Asks the composer of a thread to take the focus. */
export const focusRequest = signal<{ threadId: string }>();

export function focusComposer(threadId: string): void {
  focusRequest.value = { threadId };
}
