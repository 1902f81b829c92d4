import { signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { call, explain, type Answer } from '../api/client';

const toastMs = 6000;
const notice = signal<{ text: string }>();

/** Counts the changes that the person has made, after each of which loaded lists are fetched again. */
export const changesMade = signal(0);

export function toast(text: string): void {
  const shown = (notice.value = { text });
  setTimeout(() => {
    if (notice.value === shown) notice.value = undefined;
  }, toastMs);
}

/** Runs what a click asked for, and says why if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.then(
    () => changesMade.value++,
    (error: unknown) => toast(explain(error)),
  );
}

/** `attempt` for a single request. */
export const request = (answer: Answer<unknown>) => attempt(call(answer));

export function copy(text: string, what: string): void {
  // Browsers offer the clipboard only under https and on localhost.
  if (isSecureContext) attempt(navigator.clipboard.writeText(text).then(() => toast(`${what} copied.`)));
  else prompt(`Copy this ${what.toLowerCase()}:`, text);
}

export function Toast() {
  const element = useRef<HTMLDivElement>(null);
  // Opening it anew puts it above any dialog.
  useLayoutEffect(() => {
    element.current?.togglePopover(false);
    element.current?.togglePopover(!!notice.value);
  }, [notice.value]);
  return (
    <div role="status">
      <div class="toast" popover="manual" ref={element}>
        {notice.value?.text}
      </div>
    </div>
  );
}
