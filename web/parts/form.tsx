import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { newKey } from '../../lib/client/index.ts';
import type { Action } from '../core/action.ts';
import { kept } from '../core/kept.ts';

/** Gives a field's text, trimmed. */
export type Fields = (name: string) => string;

interface Draft {
  /** It changes with each edit, so the same content is taken once, however often it is sent. */
  key: string;
  /** Only the fields that the user has touched, so that the rest follow the server. */
  fields: Record<string, string | boolean>;
}

interface Props {
  action: Action;
  /** `key` is for the request's `idempotency-key`, and `touched` names the fields that the user has changed. */
  onSubmit(field: Fields, key: string, touched: string[]): Promise<unknown>;
  /** The name under which the device keeps what is typed, until it is sent. A password is never kept. */
  draft?: string;
  outcome?: string;
  /** Whether the fields are emptied once it is sent. */
  resets?: boolean;
  class?: string;
  'aria-label'?: string;
  children: ComponentChildren;
}

const isField = (element: unknown) =>
  element instanceof HTMLInputElement ||
  element instanceof HTMLTextAreaElement ||
  element instanceof HTMLSelectElement;

const isCheckbox = (element: unknown): element is HTMLInputElement =>
  element instanceof HTMLInputElement && element.type === 'checkbox';

/** A form whose inputs hold their own values. Name each input for its field of the request. */
export function Form({ action, onSubmit, draft, outcome, resets, children, ...rest }: Props) {
  const [form, name] = [useRef<HTMLFormElement>(null), draft && `draft/${draft}`];
  const typed = useRef<Draft>({ key: newKey(), fields: {} });
  const restored = useRef(new WeakSet<Element>());

  // One field may bring others into view, so this runs after every render.
  useLayoutEffect(() => {
    typed.current = (name && kept.get<Draft>(name)) || typed.current;
    for (const input of [...(form.current?.elements ?? [])].filter(isField)) {
      const value = typed.current.fields[input.name];
      if (value === undefined || restored.current.has(input)) continue;
      restored.current.add(input);
      if (isCheckbox(input)) input.checked = value === true;
      else input.value = String(value);
      input.dispatchEvent(new Event('change'));
    }
  });

  const remember = ({ target }: Event) => {
    if (!isField(target)) return;
    action.clear();
    restored.current.add(target);
    const fields = { ...typed.current.fields };
    const isUntouched =
      'defaultValue' in target && !isCheckbox(target) && target.value === target.defaultValue;
    if (isUntouched || !target.name || ['password', 'file', 'radio'].includes(target.type))
      delete fields[target.name];
    else fields[target.name] = isCheckbox(target) ? target.checked : target.value;
    typed.current = { key: newKey(), fields };
    if (name) kept.set(name, Object.keys(fields).length > 0 ? typed.current : undefined);
  };

  const submit = (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const [element, sent] = [event.currentTarget, typed.current];
    const values = new FormData(element);
    const send = async () => {
      await onSubmit((field) => String(values.get(field) ?? '').trim(), sent.key, Object.keys(sent.fields));
      // What was typed meanwhile is the start of the next one.
      if (typed.current.key !== sent.key) return;
      typed.current = { key: newKey(), fields: {} };
      if (name) kept.set(name, undefined);
      if (resets) element.reset();
      for (const input of element.querySelectorAll<HTMLInputElement>('[type=password]')) input.value = '';
    };
    void action.run(send, outcome, element);
  };

  return (
    <form {...rest} ref={form} onInput={remember} onSubmit={submit}>
      {children}
    </form>
  );
}

/** Handles the submission of a form that sends nothing itself, such as a search. */
export function submitted(handle: (field: Fields, form: HTMLFormElement) => unknown) {
  return (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    handle((name) => String(fields.get(name) ?? '').trim(), event.currentTarget);
  };
}
