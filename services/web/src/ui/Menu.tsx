import { Ellipsis, type LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { classes, fold } from './format';
import { arrowTarget } from './keys';
import { Popover, type PopoverProps } from './Popover';

type MenuProps = Omit<PopoverProps, 'face'> & {
  /** What the button shows, by default three dots. */
  face?: ComponentChildren;
};

/** A button with a menu of `MenuItem`s. */
export function Menu({ face = <Ellipsis />, ...props }: MenuProps) {
  return <Popover {...props} role="menu" face={face} onKeyDown={onKeyDown} />;
}

function onKeyDown(event: KeyboardEvent, items: HTMLElement[]): void {
  // Closing gives the focus back to the button, and Tab goes on from there.
  if (event.key === 'Tab') items[0]?.closest<HTMLElement>('[popover]')?.hidePopover();
  const item = itemFor(event, items);
  if (!item) return;
  event.preventDefault();
  item.focus();
}

/** The item that a key moves to: arrows wrap around, and a letter finds the next item that begins with it. */
function itemFor(event: KeyboardEvent, items: HTMLElement[]): HTMLElement | undefined {
  const { key } = event;
  const current = items.findIndex((item) => item === event.target);
  if (key === 'Home') return items[0];
  if (key === 'End') return items.at(-1);
  if (/^\p{L}$/u.test(key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    const fromNext = [...items.slice(current + 1), ...items];
    return fromNext.find((item) => fold(item.textContent).startsWith(fold(key)));
  }
  const next = arrowTarget(event, current, items.length);
  return next === undefined ? undefined : items[next];
}

interface ItemProps {
  icon: LucideIcon;
  danger?: boolean;
  onClick: () => void;
  children: string;
}

export function MenuItem({ icon: Icon, danger, onClick, children }: ItemProps) {
  return (
    <button type="button" role="menuitem" tabIndex={-1} class={classes('menu-item', danger && 'bad')} onClick={onClick}>
      <Icon />
      {children}
    </button>
  );
}
