import { createContext, type ComponentChildren } from 'preact';
import { useContext, useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { changesMade } from './actions';
import { endOfDay, faultsOf, type Fault } from './faults';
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

  /** The end of the chosen day in the person's time zone. It throws a `FieldError` for a day that cannot be one. */
  endOfDay(name: string): string | undefined {
    return this.text(name) ? endOfDay(name, this.text(name)) : undefined;
  }
}

/** Whether `scope`, or a form in it, holds anything else than it was opened with. */
export function hasUnsavedChanges(scope: Element): boolean {
  return [...scope.querySelectorAll('form :is(input, textarea, select)')].some((control) => {
    const field = control as HTMLInputElement;
    if (field.dataset.changed) return field.dataset.changed === 'true';
    if (field.type === 'checkbox' || field.type === 'radio') return field.checked !== field.defaultChecked;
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

const Faults = createContext<Fault[]>([]);

/**
 * A form that submits once at a time. A refusal keeps what was typed, stands at the fields that it is about, and
 * moves the focus to the first of them.
 */
export function Form({ submit, danger, onSubmit, onCancel, onChange, children }: FormProps) {
  const element = useRef<HTMLFormElement>(null);
  const [changes, setChanges] = useState(0);
  const [busy, setBusy] = useState(false);
  const [faults, setFaults] = useState<Fault[]>([]);
  const [refusals, setRefusals] = useState(0);
  const general = faults.filter(({ field }) => !field).map(({ sentence }) => sentence);

  // One change can add or remove other controls, so the values are read after the render.
  useEffect(() => {
    if (changes && element.current) onChange?.(new Values(new FormData(element.current)));
  }, [changes]);

  useLayoutEffect(() => {
    const control = element.current?.querySelector<HTMLElement>('.faulty :is(input, textarea, select)');
    // A part of the form that is hidden shows itself on this event, as it does for the browser's own checks.
    control?.dispatchEvent(new Event('invalid'));
    control?.focus();
    // The sentence is below the control, where the buttons of a long form could cover it.
    control?.scrollIntoView({ block: 'center' });
  }, [refusals]);

  function forgetFault({ target }: Event) {
    const edited = (target as Element).closest<HTMLElement>('.faulty')?.dataset.field;
    if (edited) setFaults(faults.filter(({ field }) => field !== edited));
  }

  async function run(form: HTMLFormElement) {
    setBusy(true);
    setFaults([]);
    try {
      await onSubmit(new Values(new FormData(form)), form);
      changesMade.value++;
    } catch (refusal) {
      setFaults(faultsOf(refusal, form));
      setRefusals(refusals + 1);
    }
    setBusy(false);
  }

  return (
    <form
      ref={element}
      class="form"
      data-submitting={busy || undefined}
      onInput={forgetFault}
      onChange={onChange && (() => setChanges((n) => n + 1))}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void run(event.currentTarget);
      }}
    >
      <Faults.Provider value={faults}>{children}</Faults.Provider>
      <div class="form-foot">
        {general.length > 0 && (
          <p class="callout bad" role="alert">
            {[...new Set(general)].join(' ')}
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

export interface FieldProps {
  label: string;
  name: string;
  /** What it fills in the request, if that is not `/NAME`. A refusal of that is shown here. */
  pointer?: string;
  hint?: string;
  initial?: string;
  optional?: boolean;
}

interface InputProps extends FieldProps {
  type?: 'text' | 'password' | 'date' | 'time' | 'datetime-local' | 'lines';
  autocomplete?: string;
  inputMode?: 'numeric';
  /** Stops a phone from capitalizing and correcting. */
  verbatim?: boolean;
}

const useFault = (name: string) => useContext(Faults).find(({ field }) => field === name)?.sentence;

/** The attributes that tie a control to the hint and the fault that `Labelled` shows. */
export function useDescription(id: string, { name, hint }: Pick<FieldProps, 'name' | 'hint'>) {
  const fault = useFault(name);
  return {
    'aria-invalid': fault ? true : undefined,
    'aria-describedby': classes(fault && `${id}-fault`, hint && `${id}-hint`) || undefined,
  };
}

/** The attributes by which a form finds a field, and what stands below that. */
function useNotes(id: string, { label, name, pointer = `/${name}`, hint }: FieldProps, look?: string) {
  const fault = useFault(name);
  return {
    attributes: { class: classes(look, fault && 'faulty'), 'data-field': name, 'data-pointer': pointer },
    notes: (
      <>
        {fault && (
          <small id={`${id}-fault`} class="fault" role="alert">
            {label}: {fault}
          </small>
        )}
        {hint && <small id={`${id}-hint`}>{hint}</small>}
      </>
    ),
  };
}

export function Labelled({ id, children, ...props }: FieldProps & { id: string; children: ComponentChildren }) {
  const { attributes, notes } = useNotes(id, props, 'field');
  return (
    <div {...attributes}>
      <label for={id}>
        {props.label} {props.optional && <span class="muted">(optional)</span>}
      </label>
      {children}
      {notes}
    </div>
  );
}

export function Field(props: InputProps) {
  const id = useId();
  const { name, type = 'text', initial, optional, autocomplete = 'off', verbatim } = props;
  const shared = {
    id,
    name,
    defaultValue: initial,
    required: !optional,
    ...useDescription(id, props),
    autocomplete,
    inputMode: props.inputMode,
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
  // A choice that is no longer offered must not leave the control without a value.
  const value = options.some(([option]) => option === chosen) ? chosen : initial;
  const description = useDescription(id, props);
  return (
    <Labelled {...props} id={id}>
      <select
        id={id}
        name={props.name}
        value={value}
        data-changed={value !== initial}
        required={!!props.placeholder}
        {...description}
        // A render between the input and the change event would put the old value back.
        onInput={({ currentTarget }) => {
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

/** A group of checks that share a name. */
export function Checks({
  children,
  class: extra,
  ...props
}: FieldProps & { class?: string; children: ComponentChildren }) {
  const id = useId();
  const { attributes, notes } = useNotes(id, props, extra);
  return (
    <fieldset {...attributes} aria-describedby={useDescription(id, props)['aria-describedby']}>
      <legend>{props.label}</legend>
      {children}
      {notes}
    </fieldset>
  );
}

export function Check(props: {
  label: string;
  name: string;
  value?: string;
  hint?: string;
  initial?: boolean;
  required?: boolean;
}) {
  return (
    <label class="check">
      <input
        type="checkbox"
        name={props.name}
        value={props.value ?? 'on'}
        defaultChecked={props.initial}
        required={props.required}
      />
      <span>
        {props.label}
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}
