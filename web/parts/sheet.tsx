import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../core/action.ts';
import { place } from '../core/place.ts';
import { say } from '../core/say.ts';
import { State, useShared } from '../core/state.ts';
import { Form } from './form.tsx';
import { Outcome } from './states.tsx';

/** A modal panel: at the foot of a phone, and in the middle of a wide window. */
export function Sheet({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement];
    element?.showModal();
    return () => {
      element?.close();
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and Escape does the same.
    <dialog
      ref={dialog}
      class="sheet"
      aria-labelledby={id}
      onCancel={onClose}
      onClick={({ target }) => target === dialog.current && onClose()}
    >
      <div>
        <h2 id={id} class="title" dir="auto">
          {title}
        </h2>
        {children}
      </div>
    </dialog>
  );
}

const shown = new State<{ title: string; body: ComponentChildren; close(): void } | undefined>(undefined);
place.listen(() => shown.value?.close());

/** Shows a sheet, and resolves to what its body answers, or to undefined if it is dismissed. */
export function answerTo<T>(title: string, body: (answer: (value?: T) => void) => ComponentChildren) {
  shown.value?.close();
  return new Promise<T | undefined>((resolve) => {
    const answer = (value?: T) => {
      if (shown.value === sheet) shown.set(undefined);
      resolve(value);
    };
    const sheet = { title, body: body(answer), close: () => answer() };
    shown.set(sheet);
  });
}

export function Sheets() {
  const sheet = useShared(shown);
  // A question is for the user who was asked it.
  useLayoutEffect(() => () => shown.value?.close(), []);
  return sheet ? (
    <Sheet key={sheet.title} title={sheet.title} onClose={sheet.close}>
      {sheet.body}
    </Sheet>
  ) : null;
}

export function Cancel({ onClick }: { onClick(): void }) {
  return (
    <button type="button" onClick={() => onClick()}>
      {say('common.cancel')}
    </button>
  );
}

/** Asks before something that cannot be undone. `verb` is the button's label. */
export async function confirm(title: string, verb: string, detail?: string): Promise<boolean> {
  const answered = await answerTo<boolean>(title, (answer) => (
    <>
      {detail && <p>{detail}</p>}
      <div class="row ends">
        <Cancel onClick={answer} />
        <button type="button" class="danger" onClick={() => answer(true)}>
          {verb}
        </button>
      </div>
    </>
  ));
  return answered ?? false;
}

interface Question {
  title: string;
  label: string;
  verb: string;
  /** The field of the request that the text goes to. */
  name: string;
  value?: string;
  detail?: string;
  isSecret?: boolean;
  /** The sheet stays open, with the reason, if this fails. */
  save(text: string): Promise<unknown>;
}

/** Asks for one line of text, such as a new name. */
export function ask(question: Question): Promise<unknown> {
  return answerTo(question.title, (answer) => <OneLine {...question} close={answer} />);
}

const SECRET = { type: 'password', autocomplete: 'new-password' } as const;

function OneLine({ label, verb, name, value, detail, isSecret, save, close }: Question & { close(): void }) {
  const action = useAction();
  return (
    <Form class="fields" action={action} onSubmit={(field) => save(field(name)).then(() => close())}>
      {detail && <p>{detail}</p>}
      <label>
        {label}
        <input
          name={name}
          defaultValue={value}
          dir="auto"
          required
          {...(isSecret ? SECRET : { autocomplete: 'off' })}
        />
      </label>
      <Outcome of={action} />
      <div class="row ends">
        <Cancel onClick={close} />
        <button type="submit" class="primary" disabled={action.isBusy}>
          {verb}
        </button>
      </div>
    </Form>
  );
}
