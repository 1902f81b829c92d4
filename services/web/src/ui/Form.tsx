import type { ComponentChildren } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import { explain } from '../api/client';
import { changesMade } from './actions';
import { classes } from './format';

/** The values of a form's controls, by name. */
export class Values {
  constructor(private readonly data: FormData) {}

  all(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === 'string');
  }

  text(name: string): string {
    return this.all(name)[0] ?? '';
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }

  /** The end of the chosen day in the person's time zone. */
  endOfDay(name: string): string | undefined {
    return this.text(name) ? new Date(`${this.text(name)}T23:59:59`).toISOString() : undefined;
  }
}

/** Whether `scope`, or a form in it, holds anything else than it was opened with. */
export function hasUnsavedChanges(scope: Element): boolean {
  return [...scope.querySelectorAll('form :is(input, textarea, select)')].some((control) => {
    const field = control as HTMLInputElement;
    if (field.dataset.changed) return field.dataset.changed === 'true';
    if (field.type === 'checkbox') return field.checked !== field.defaultChecked;
    // A field drops the line breaks that it cannot hold from its initial text.
    return field.value !== field.defaultValue.replace(field.type === 'textarea' ? /\r/g : /[\r\n]/g, '');
  });
}

export interface FormProps {
  submit: string;
  danger?: boolean;
  onSubmit: (values: Values, form: HTMLFormElement) => Promise<unknown>;
  onCancel?: () => void;
  /** Is called with the values after each change. */
  onChange?: (values: Values) => void;
  children?: ComponentChildren;
}

/** A form that submits once at a time, and shows a refusal while keeping what was typed. */
export function Form({ submit, danger, onSubmit, onCancel, onChange, children }: FormProps) {
  const element = useRef<HTMLFormElement>(null);
  const [changes, setChanges] = useState(0);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();

  // One change can add or remove other controls, so the values are read after the render.
  useEffect(() => {
    if (changes && element.current) onChange?.(new Values(new FormData(element.current)));
  }, [changes]);

  async function run(form: HTMLFormElement) {
    setBusy(true);
    setError(undefined);
    try {
      await onSubmit(new Values(new FormData(form)), form);
      changesMade.value++;
    } catch (refusal) {
      setError(explain(refusal));
    }
    setBusy(false);
  }

  return (
    <form
      ref={element}
      class="form"
      onChange={onChange && (() => setChanges((n) => n + 1))}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void run(event.currentTarget);
      }}
    >
      {children}
      <div class="form-foot">
        {error && (
          <p class="callout bad" role="alert">
            {error}
          </p>
        )}
        <div class="form-actions">
          {onCancel && (
            <button type="button" class="button" onClick={onCancel}>
              Cancel
            </button>
          )}
          <button class={classes('button', danger ? 'danger' : 'primary')} aria-disabled={busy}>
            {submit}
          </button>
        </div>
      </div>
    </form>
  );
}

/** For a form that makes several requests: submitting again after a failure skips the steps that succeeded. */
export function useSteps() {
  const done = useRef(new Map<string, unknown>()).current;
  return async <T,>(name: string, work: () => Promise<T>): Promise<T> => {
    if (!done.has(name)) done.set(name, await work());
    return done.get(name) as T;
  };
}

export interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  initial?: string;
  optional?: boolean;
}

interface InputProps extends FieldProps {
  type?: 'text' | 'password' | 'date' | 'lines';
  autocomplete?: string;
  /** Stops a phone from capitalizing and correcting. */
  verbatim?: boolean;
}

export function Labelled({
  id,
  label,
  hint,
  optional,
  children,
}: FieldProps & { id: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <label for={id}>
        {label} {optional && <span class="muted">(optional)</span>}
      </label>
      {children}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field(props: InputProps) {
  const id = useId();
  const { name, type = 'text', initial, optional, hint, autocomplete = 'off', verbatim } = props;
  const shared = {
    id,
    name,
    defaultValue: initial,
    required: !optional,
    'aria-describedby': hint && `${id}-hint`,
    autocomplete,
  };
  // Preact types the attributes of an input by its one `type`.
  const typed = { type } as { type: 'text' };
  return (
    <Labelled {...props} id={id}>
      {type === 'lines' ? (
        <textarea {...shared} rows={4} />
      ) : (
        <input {...shared} {...typed} autocapitalize={verbatim ? 'none' : undefined} spellcheck={!verbatim} />
      )}
    </Labelled>
  );
}

export type Option = [value: string, label: string];

interface SelectProps extends FieldProps {
  options: Option[];
  /** Makes the person choose, where no choice is a safe default. */
  placeholder?: string;
  onChange?: (value: string) => void;
}

export function Select(props: SelectProps) {
  const options: Option[] = props.placeholder ? [['', props.placeholder], ...props.options] : props.options;
  const id = useId();
  const initial = props.initial ?? options[0]?.[0];
  // Like the other controls, it follows its initial value until the person chooses.
  const [chosen, setChosen] = useState<string>();
  const value = chosen ?? initial;
  return (
    <Labelled {...props} id={id}>
      <select
        id={id}
        name={props.name}
        value={value}
        data-changed={value !== initial}
        required={!!props.placeholder}
        aria-describedby={props.hint && `${id}-hint`}
        onChange={({ currentTarget }) => {
          setChosen(currentTarget.value);
          props.onChange?.(currentTarget.value);
        }}
      >
        {options.map(([option, label]) => (
          <option key={option} value={option}>
            {label}
          </option>
        ))}
      </select>
    </Labelled>
  );
}

export function Check(props: { label: string; name: string; value?: string; hint?: string; initial?: boolean }) {
  return (
    <label class="check">
      <input type="checkbox" name={props.name} value={props.value ?? 'on'} defaultChecked={props.initial} />
      <span>
        {props.label}
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}
