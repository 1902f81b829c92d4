/** Whether a key belongs to an input method. Safari ends composing before the key arrives, and marks it with code 229. */
// eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else tells that key from a real Enter.
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** The index that an arrow key moves to in a list that wraps around, or undefined for another key. */
export function arrowTarget(event: KeyboardEvent, index: number, length: number): number | undefined {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  return step && length ? (index + step + length) % length : undefined;
}
