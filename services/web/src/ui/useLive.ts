import { useEffect, useRef } from 'preact/hooks';
import { isTransient } from '../api/client';
import { useFresh, type Loading } from './load';

const refreshMs = 3000;

/** A longer list is loaded less often, in proportion. */
const itemsPerRefresh = 100;

/**
 * Loads a list again every few seconds while the page is visible, for what no event tells of. When the
 * connection fails, it returns the last list together with the error.
 */
export function useLive<T>(load: () => Promise<T[]>): Loading<T[]> {
  const { value, error, reload } = useFresh(load);
  const last = useRef(value);
  if (!isTransient(error)) last.current = value;

  // The wait begins with an answer, so requests never pile up on a slow connection.
  useEffect(() => {
    if (!value && !error) return;
    const reloadIfVisible = () => document.hidden || reload();
    const timer = setTimeout(reloadIfVisible, refreshMs * Math.max(1, (value?.length ?? 0) / itemsPerRefresh));
    document.addEventListener('visibilitychange', reloadIfVisible);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', reloadIfVisible);
    };
  }, [value, error]);

  return { value: last.current, error, reload };
}
