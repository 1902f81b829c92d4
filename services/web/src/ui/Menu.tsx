import { Ellipsis, type LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { classes } from './format';

const gap = 6;

interface MenuProps {
  label: string;
  /** What the button shows, by default three dots. */
  face?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

/** A button with a popover of buttons. The browser closes it on Escape and on a click outside. */
export function Menu({ label, face = <Ellipsis />, class: look = 'icon-button', children }: MenuProps) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const popover = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  const items = () => [...(popover.current?.querySelectorAll('button') ?? [])];

  useLayoutEffect(() => {
    if (!open || !button.current || !popover.current) return;
    const from = button.current.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height, style } = popover.current;
    const fitsBelow = from.bottom + height + 2 * gap < innerHeight;
    style.top = `${fitsBelow ? from.bottom + gap : Math.max(gap, from.top - height - gap)}px`;
    style.left = `${Math.max(gap, from.right - width)}px`;
    items()[0]?.focus();
  }, [open]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (step ?? event.key === 'Escape') event.stopPropagation();
    if (!step || !(event.target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    items()
      .at((items().indexOf(event.target) + step) % items().length)
      ?.focus();
  }

  return (
    <>
      <button type="button" ref={button} class={look} popovertarget={id} aria-label={label} title={label}>
        {face}
      </button>
      <div
        id={id}
        ref={popover}
        class="menu"
        popover="auto"
        onToggle={(event) => setOpen(event.newState === 'open')}
        onKeyDown={onKeyDown}
        onClickCapture={({ target }) =>
          target instanceof Element && target.closest('button') && popover.current?.hidePopover()
        }
      >
        {open && children}
      </div>
    </>
  );
}

interface ItemProps {
  icon: LucideIcon;
  danger?: boolean;
  onClick: () => void;
  children: string;
}

export function MenuItem({ icon: Icon, danger, onClick, children }: ItemProps) {
  return (
    <button type="button" class={classes('menu-item', danger && 'bad')} onClick={onClick}>
      <Icon />
      {children}
    </button>
  );
}
