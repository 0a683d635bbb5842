import type { Service } from '../../lib/client/index.ts';
import { say } from '../core/say.ts';

type Terms = Partial<Pick<Service, 'id' | 'origin' | 'access' | 'secret' | 'readsAreSafe' | 'readPaths'>>;

const VERBATIM = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

/** The fields of a service's form, filled with `terms`. Terms without an `id` are for a new service. */
export function ServiceFields({
  terms,
  keyIs,
}: {
  terms: Terms;
  keyIs: 'optional' | 'needed' | 'stored' | 'pasted';
}) {
  return (
    <>
      <label>
        {say('common.address')}
        <input
          name="origin"
          inputmode="url"
          placeholder="https://api.example.com"
          defaultValue={terms.origin}
          required
          {...VERBATIM}
        />
      </label>
      <label>
        {say('services.may')}
        <select name="access">
          <option value="read">{say('services.read')}</option>
          <option value="write" selected={terms.access === 'write'}>
            {say('services.write')}
          </option>
        </select>
      </label>
      {keyIs !== 'pasted' && (
        <label>
          {say(`services.key.${keyIs}`)}
          {/* A browser fills any other kind of password field with the password that it has saved for this site. */}
          <input
            name="secret.value"
            type="password"
            autocomplete="new-password"
            required={keyIs === 'needed'}
          />
        </label>
      )}
      <small>
        {terms.secret ? say('services.sentAs', { place: terms.secret.in }) : say('services.sent')}
      </small>
      <details>
        <summary>{say('services.more')}</summary>
        <MoreFields terms={terms} />
      </details>
    </>
  );
}

function MoreFields({ terms }: { terms: Terms }) {
  return (
    <div class="fields">
      {!terms.id && (
        <label>
          {say('common.name')}
          <input name="id" placeholder={say('services.fromAddress')} {...VERBATIM} />
        </label>
      )}
      <label>
        {say('services.variable')}
        <input
          name="secret.name"
          placeholder={say('services.fromName')}
          defaultValue={terms.secret?.name}
          {...VERBATIM}
        />
      </label>
      <label>
        {say('services.place')}
        <input name="secret.in" placeholder="Authorization" defaultValue={terms.secret?.in} {...VERBATIM} />
      </label>
      <label>
        {say('services.readPaths')}
        <input
          name="readPaths"
          placeholder="/graphql /search/*"
          defaultValue={terms.readPaths?.join(' ')}
          {...VERBATIM}
        />
      </label>
      <label class="setting">
        <span>
          {say('services.safe')}
          <small>{say('services.safeHint')}</small>
        </span>
        <input name="readsAreSafe" type="checkbox" defaultChecked={terms.readsAreSafe} />
      </label>
    </div>
  );
}
