import { say } from '../core/say.ts';
import { Icon } from './icon.tsx';
import { answerTo, Cancel } from './sheet.tsx';

interface Choice {
  label: string;
  isDangerous?: boolean;
  choose(): unknown;
}

/** A button that opens what can be done with the thing that `title` names. A false choice is left out. */
export function Menu({
  title,
  label,
  choices,
}: {
  title: string;
  label?: string;
  choices: (Choice | false)[];
}) {
  const open = async () => {
    const chosen = await answerTo<Choice>(title, (answer) => (
      <div class="choices">
        {choices
          .filter((choice) => choice !== false)
          .map((choice) => (
            <button
              key={choice.label}
              type="button"
              class={choice.isDangerous ? 'danger' : undefined}
              onClick={() => answer(choice)}
            >
              {choice.label}
            </button>
          ))}
        <Cancel onClick={answer} />
      </div>
    ));
    chosen?.choose();
  };
  return (
    <button
      type="button"
      class="plain"
      aria-label={label ? undefined : say('common.moreFor', { title })}
      onClick={open}
    >
      {label ?? <Icon name="more" />}
    </button>
  );
}
