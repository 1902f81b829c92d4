import type { StoredFile } from '../api/types';
import { allOf } from '../ui/format';
import { mayHoldLocation } from './kinds';

/** Whether the server may yet find a location in a file that it cannot remove. It knows once it gives a reason to wait. */
export const awaitsLocationCheck = (file: StoredFile) =>
  file.upload_state === 'pending' && !file.wait_reason && mayHoldLocation(file);

/** Says what sending these files gives away, if anything. */
export function locationWarning(files: StoredFile[]): string | undefined {
  const names = files.filter((file) => file.location_may_remain).map((file) => file.original_name);
  if (!names.length) return undefined;
  return `${allOf(names)} may reveal a location, which Bothy cannot remove.`;
}
