import { signal } from '@preact/signals';

/** Counts the events that say a sign-in notice was made or dismissed, and the times that events were missed. */
export const noticeChanges = signal(0);

/** Counts the same for the requests to release a file, which only owners hear of. */
export const releaseRequestChanges = signal(0);
