import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { useAction } from '../core/action.ts';
import { useAtRest } from '../parts/at-rest.ts';
import { type Fields, Form } from '../parts/form.tsx';
import { Outcome } from '../parts/states.tsx';

interface Props {
  label: string;
  /** Changes when the card asks for something else. */
  content: string;
  yes: [label: string, grant: (field: Fields) => Promise<unknown>];
  no: [label: string, decline: () => Promise<unknown>];
  children: ComponentChildren;
}

/** A card that gives the agent's programs more reach. Like an approval, it takes a tap only at rest. */
export function GrantingForm({ label, content, yes, no, children }: Props) {
  const [action, card] = [useAction(), useRef<HTMLElement>(null)];
  const { isResting, mayAct } = useAtRest(card, content);
  const isOff = !isResting || action.isBusy;
  return (
    <article ref={card} class="card approval">
      <Form class="fields" aria-label={label} action={action} onSubmit={yes[1]}>
        {children}
        <div class="row">
          <button
            type="submit"
            class="primary"
            aria-disabled={isOff}
            onClick={(event) => mayAct() || event.preventDefault()}
          >
            {yes[0]}
          </button>
          <button type="button" aria-disabled={isOff} onClick={() => mayAct() && action.run(no[1])}>
            {no[0]}
          </button>
        </div>
        <Outcome of={action} />
      </Form>
    </article>
  );
}
