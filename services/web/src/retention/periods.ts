// A period is a number of days, and 0 stands for "for good".
import { count } from '../ui/format';

/** The longest period that the server takes. */
export const maxDays = 36_500;

/** Reads a period as it was typed, and is undefined if that is none. */
export function parseDays(text: string): number | undefined {
  const days = /^\d+$/.test(text.trim()) ? Number(text) : 0;
  return days >= 1 && days <= maxDays ? days : undefined;
}

/** Whether a period removes what another keeps. */
export const isShorter = (days: number, than: number) => days > 0 && (!than || days < than);

/** Ends a sentence such as "Messages are kept". */
export const describePeriod = (days: number | undefined) => (days ? `for ${count(days, 'day')}` : 'for good');
