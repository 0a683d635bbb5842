import { useEffect, useState } from 'preact/hooks';
import type { Attachment } from '../../lib/client/index.ts';
import { sizeInWords } from '../../lib/text/size.ts';
import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { save } from '../core/save.ts';
import { counted } from '../core/words.ts';
import { Icon } from './icon.tsx';
import { Outcome } from './states.tsx';

/** SVG is not among these: opened in a tab of its own, its address would run its scripts as this page. */
const SHOWN_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/avif'];

interface Props {
  agent: string;
  file: Attachment;
}

/** A message's files: pictures in place, and the rest to download. */
export function Attachments({ agent, files = [] }: { agent: string; files: Attachment[] | undefined }) {
  return files.length === 0 ? null : (
    <div class="attachments">
      {files.map((file) =>
        SHOWN_TYPES.includes(file.mediaType) ? (
          <Picture key={file.path} agent={agent} file={file} />
        ) : (
          <Download key={file.path} agent={agent} file={file} />
        ),
      )}
    </div>
  );
}

function Picture({ agent, file }: Props) {
  const [isBroken, setBroken] = useState(false);
  const { value } = useData(`${agent}/${file.path}`, [], async () => {
    const bytes = await api.attachment(agent, file);
    return { bytes, url: URL.createObjectURL(new Blob([bytes], { type: file.mediaType })) };
  });
  useEffect(() => () => URL.revokeObjectURL(value?.url ?? ''), [value]);
  if (!value || isBroken) return <Download agent={agent} file={file} />;
  return (
    <button
      type="button"
      class="picture"
      aria-label={`Save ${file.name}`}
      onClick={() => save(file.name, value.bytes)}
    >
      <img src={value.url} alt={file.name} onError={() => setBroken(true)} />
    </button>
  );
}

function Download({ agent, file }: Props) {
  const action = useAction();
  const { name, size, pages, mediaType } = file;
  const length = mediaType === 'application/pdf' && pages > 0 ? `${counted(pages, 'page')} · ` : '';
  return (
    <>
      <button
        type="button"
        class="file"
        onClick={() => action.run(async () => save(name, await api.attachment(agent, file)))}
      >
        <Icon name="download" />
        <span>
          <bdi>{name}</bdi>
          <small>{action.isBusy ? 'Downloading…' : length + sizeInWords(size)}</small>
        </span>
      </button>
      <Outcome of={action} />
    </>
  );
}
