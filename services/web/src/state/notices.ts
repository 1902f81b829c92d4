import { signal } from '@preact/signals';

/** Counts the events that say a sign-in notice was made or dismissed. */
export const noticeChanges = signal(0);
