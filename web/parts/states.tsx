import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import { type Action, type Data, explain } from '../core/data.ts';

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Shows the value, or that it is on its way, or why it is not. */
export function Loaded<T>({ data, children }: { data: Data<T>; children(value: T): ComponentChildren }) {
  if (data.value !== undefined) return <>{children(data.value)}</>;
  if (!data.error)
    return (
      <div class="skeleton" role="status" aria-label="Loading">
        <i />
        <i />
        <i />
      </div>
    );
  return (
    <div class="empty" role="alert">
      <strong>This could not be loaded</strong>
      <p>{explain(data.error)}</p>
      <button type="button" onClick={data.reload}>
        Try again
      </button>
    </div>
  );
}

export function Outcome({ of: { problem, outcome } }: { of: Action }) {
  return (
    <p class={problem ? 'outcome problem' : 'outcome'} role="status">
      {problem ?? outcome}
    </p>
  );
}

/** The end of a form that adds something. */
export function AddButton({ action }: { action: Action }) {
  return (
    <>
      <div class="row">
        <button type="submit" class="primary" disabled={action.isBusy}>
          Add
        </button>
      </div>
      <Outcome of={action} />
    </>
  );
}

/** With a placeholder, the zone may be left empty. */
export function ZoneField({ value, placeholder }: { value: string; placeholder?: string }) {
  const id = useId();
  return (
    <>
      <label>
        Time zone
        <input
          name="timezone"
          list={id}
          defaultValue={value}
          placeholder={placeholder}
          required={!placeholder}
        />
      </label>
      <datalist id={id}>
        {Intl.supportedValuesOf('timeZone').map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Outside({ trust }: { trust: string }) {
  return trust === 'untrusted' ? (
    <span class="tag warn" title="It draws on text from outside, which may be false">
      Outside text
    </span>
  ) : null;
}

export function Back({ href, children }: { href: string; children: string }) {
  return (
    <a class="back" href={href}>
      <span aria-hidden="true">‹ </span>
      {children}
    </a>
  );
}

export function Tabs({
  label,
  tabs,
  current,
}: {
  label: string;
  tabs: [name: string, href: string][];
  current: number;
}) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(([name, href], index) => (
        <a key={href} href={href} aria-current={index === current && 'page'}>
          {name}
        </a>
      ))}
    </nav>
  );
}
