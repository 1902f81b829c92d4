import { signal } from '@preact/signals';
import { X } from 'lucide-preact';
import { createContext, type ComponentChildren } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from './controls';
import { Form, type FormProps } from './Form';
import { classes } from './format';

const stack = signal<{ content: ComponentChildren }[]>([]);
const Close = createContext<() => void>(() => undefined);

/** Shows a `Dialog` above whatever is open. */
export function openDialog(content: ComponentChildren): void {
  stack.value = [...stack.value, { content }];
}

export function closeDialogs(): void {
  stack.value = [];
}

export const useCloseDialog = () => useContext(Close);

export function Dialogs() {
  return (
    <>
      {stack.value.map((entry) => (
        <Close.Provider key={entry} value={() => (stack.value = stack.value.filter((other) => other !== entry))}>
          {entry.content}
        </Close.Provider>
      ))}
    </>
  );
}

interface DialogProps {
  title: string;
  /** A palette has no heading. It and `wide` hold nothing that a stray click could lose, so a click outside closes them. */
  look?: 'wide' | 'palette';
  children: ComponentChildren;
}

/** A modal dialog. The browser traps the focus, closes it on Escape and gives the focus back. */
export function Dialog({ title, look, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  const close = useCloseDialog();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input, textarea, select')?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      class={classes('dialog', look)}
      aria-label={title}
      onClose={(event) => event.currentTarget.isConnected && close()}
      onMouseDown={(event) => look && event.target === element.current && close()}
    >
      {look !== 'palette' && (
        <div class="dialog-head">
          <h2>{title}</h2>
          <IconButton icon={X} label="Close" onClick={close} />
        </div>
      )}
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}

/** A dialog that is one form, and closes when that has succeeded. */
export function FormDialog({ title, onSubmit, ...form }: FormProps & { title: string }) {
  const close = useCloseDialog();
  return (
    <Dialog title={title}>
      <Form {...form} onCancel={close} onSubmit={(values, element) => onSubmit(values, element).then(close)} />
    </Dialog>
  );
}

/** Asks before something that cannot be undone. */
export function confirmThen(
  title: string,
  consequence: ComponentChildren,
  submit: string,
  work: () => Promise<unknown>,
): void {
  openDialog(
    <FormDialog title={title} submit={submit} danger onSubmit={work}>
      <p>{consequence}</p>
    </FormDialog>,
  );
}
