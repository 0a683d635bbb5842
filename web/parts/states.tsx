import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import type { Action } from '../core/action.ts';
import type { Data, Pages } from '../core/data.ts';
import { explain } from '../core/explain.ts';
import { say } from '../core/say.ts';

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
      <div class="skeleton" role="status" aria-label={say('common.loading')}>
        <i />
        <i />
        <i />
      </div>
    );
  return (
    <div class="empty" role="alert">
      <strong>{say('common.notLoaded')}</strong>
      <p>{explain(data.error)}</p>
      <button type="button" onClick={data.reload}>
        {say('common.retry')}
      </button>
    </div>
  );
}

/** The end of a list that has more pages. */
export function More<T>({ of: { more } }: { of: Pages<T> }) {
  return more ? (
    <button type="button" onClick={more}>
      {say('common.more')}
    </button>
  ) : null;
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
          {say('common.add')}
        </button>
      </div>
      <Outcome of={action} />
    </>
  );
}

/** The end of a form that changes something. */
export function SaveOrCancel({ action, onCancel }: { action: Action; onCancel(): void }) {
  return (
    <>
      <Outcome of={action} />
      <div class="row">
        <button type="submit" class="primary" disabled={action.isBusy}>
          {say('common.save')}
        </button>
        <button type="button" onClick={onCancel}>
          {say('common.cancel')}
        </button>
      </div>
    </>
  );
}

/** With a placeholder, the zone may be left empty. */
export function ZoneField({ value, placeholder }: { value: string; placeholder?: string }) {
  const id = useId();
  return (
    <>
      <label>
        {say('common.zone')}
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

export function Section({
  id,
  title,
  children,
}: {
  id?: string;
  title: string;
  children: ComponentChildren;
}) {
  return (
    <section id={id} aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Outside({ trust }: { trust: string }) {
  return trust === 'untrusted' ? (
    <span class="tag warn" title={say('common.outsideWhy')}>
      {say('common.outside')}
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

export function Tabs({ tabs, current }: { tabs: [name: string, href: string][]; current: number }) {
  return (
    <nav class="tabs" aria-label={say('common.views')}>
      {tabs.map(([name, href], index) => (
        <a key={href} href={href} aria-current={index === current && 'page'}>
          {name}
        </a>
      ))}
    </nav>
  );
}
