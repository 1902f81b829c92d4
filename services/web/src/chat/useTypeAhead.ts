import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isComposing } from '../ui/keys';
import { useOverdue } from '../ui/load';

interface Field {
  /** Whether what a key does depends on an answer that has not come. */
  mustWait: (event: KeyboardEvent) => boolean;
  press: (event: KeyboardEvent) => void;
  insert: (text: string) => void;
  backspace: () => void;
  leave: () => void;
}

const commandKeys = /^(Enter|Tab|Escape|ArrowUp|ArrowDown)$/;
const isLeaving = (event: Event) => event.type === 'focusout' || event.type === 'blur';

/** The text that an event leaves if it cannot be carried out. */
function textOf(event: Event): string {
  if (event instanceof InputEvent) return event.data ?? '';
  return (event instanceof KeyboardEvent && { Enter: '\n', Tab: ' ' }[event.key]) || '';
}

/**
 * Makes keys do the same however slow the server is. A key that depends on an answer is held, with all that is typed
 * after it. They are played in order, one for each render, when the answer comes or is overdue, or the focus leaves.
 * What cannot be played later, such as the work of an input method, ends the wait: the text goes in, and nothing is sent.
 */
export function useTypeAhead(field: Field) {
  const [held, setHeld] = useState<Event[]>([]);
  const [next] = held;
  const overdue = useOverdue(next);

  function hold(event: Event) {
    event.preventDefault();
    event.stopPropagation();
    setHeld((events) => [...events, event]);
  }

  function play(event: Event) {
    if (event instanceof KeyboardEvent) field.press(event);
    else if (isLeaving(event)) field.leave();
    else if (textOf(event)) field.insert(textOf(event));
    else field.backspace();
  }

  function interrupt() {
    if (!next) return;
    for (const event of held) {
      if (event instanceof InputEvent) play(event);
      else field.insert(textOf(event));
    }
    setHeld([]);
  }

  useLayoutEffect(() => {
    if (!next || (next instanceof KeyboardEvent && field.mustWait(next) && !overdue && !held.some(isLeaving))) return;
    setHeld((events) => events.slice(1));
    play(next);
  });

  const onUnmount = useRef(interrupt);
  onUnmount.current = interrupt;
  useLayoutEffect(() => () => onUnmount.current(), []);

  return {
    waiting: !!next,
    interrupt,
    /** Holds a key if it has to wait, and says whether it did. */
    holdKey: (event: KeyboardEvent): boolean => {
      const waits = !isComposing(event) && (next ? commandKeys.test(event.key) : field.mustWait(event));
      if (waits) hold(event);
      return waits;
    },
    onBeforeInput: (event: InputEvent) => {
      if (!next) return;
      if (event.cancelable && (event.data || event.inputType === 'deleteContentBackward')) hold(event);
      else interrupt();
    },
    onBlur: (event: FocusEvent) => (next ? hold(event) : field.leave()),
  };
}
