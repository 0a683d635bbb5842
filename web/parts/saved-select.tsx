import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';

interface Props<Value> {
  label: ComponentChildren;
  /** As the server has it. */
  value: Value;
  choices: [Value, string][];
  /** Resolves to whether it was saved. */
  save(value: Value): Promise<boolean>;
}

/** A setting that is saved as it changes. It shows the choice at once, and goes back if that could not be saved. */
export function SavedSelect<Value extends string>({ label, value, choices, save }: Props<Value>) {
  const [chosen, setChosen] = useState<Value>();
  useEffect(() => setChosen((last) => (last === value ? undefined : last)), [value, chosen]);
  const choose = async (index: number) => {
    const [next = value] = choices[index] ?? [];
    setChosen(next);
    if (!(await save(next))) setChosen(undefined);
  };
  return (
    <label class="setting">
      {label}
      <select value={chosen ?? value} onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}>
        {choices.map(([one, name]) => (
          <option key={one} value={one}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
