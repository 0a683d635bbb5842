import type { Service } from '../../lib/client/index.ts';

type Terms = Partial<Pick<Service, 'id' | 'origin' | 'access' | 'secret' | 'readsAreSafe' | 'readPaths'>>;

const VERBATIM = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

const KEY_LABELS = {
  optional: 'Key, if it needs one',
  needed: 'Key',
  stored: 'New key, to replace the stored one',
};

/** The fields of a service's form, filled with `terms`. Terms without an `id` are for a new service. */
export function ServiceFields({ terms, keyIs }: { terms: Terms; keyIs: keyof typeof KEY_LABELS | 'pasted' }) {
  return (
    <>
      <label>
        Address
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
        Programs may
        <select name="access">
          <option value="read">Only read</option>
          <option value="write" selected={terms.access === 'write'}>
            Read and make changes
          </option>
        </select>
      </label>
      {keyIs !== 'pasted' && (
        <label>
          {KEY_LABELS[keyIs]}
          {/* A browser fills any other kind of password field with the password that it has saved for this site. */}
          <input name="value" type="password" autocomplete="new-password" required={keyIs === 'needed'} />
        </label>
      )}
      <small>
        The agent never sees the key. It is sent only to this address
        {terms.secret && (
          <>
            , as <code>{terms.secret.in}</code>
          </>
        )}
        .
      </small>
      <details>
        <summary>More options</summary>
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
          Name
          <input name="id" placeholder="Made from the address" {...VERBATIM} />
        </label>
      )}
      <label>
        Variable in which programs look for the key
        <input
          name="variable"
          placeholder="Made from the name"
          defaultValue={terms.secret?.name}
          {...VERBATIM}
        />
      </label>
      <label>
        Header or field that carries the key
        <input name="in" placeholder="Authorization" defaultValue={terms.secret?.in} {...VERBATIM} />
      </label>
      <label>
        Paths where a POST only reads
        <input
          name="readPaths"
          placeholder="/graphql /search/*"
          defaultValue={terms.readPaths?.join(' ')}
          {...VERBATIM}
        />
      </label>
      <label class="setting">
        <span>
          Read without asking, even after outside text
          <small>Choose this only if no stranger can see what is sent there.</small>
        </span>
        <input name="readsAreSafe" type="checkbox" defaultChecked={terms.readsAreSafe} />
      </label>
    </div>
  );
}
