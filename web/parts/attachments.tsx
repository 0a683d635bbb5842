import { useEffect, useState } from 'preact/hooks';
import type { Attachment } from '../../lib/client/index.ts';
import { sizeInWords } from '../../lib/text/size.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { save } from '../core/save.ts';
import { say } from '../core/say.ts';
import { Icon } from './icon.tsx';
import { isShownType, Picture } from './picture.tsx';
import { Outcome } from './states.tsx';

interface Props {
  agent: string;
  file: Attachment;
}

/** A message's files: pictures in place, and the rest to download. */
export function Attachments({ agent, files = [] }: { agent: string; files: Attachment[] | undefined }) {
  return files.length === 0 ? null : (
    <div class="attachments">
      {files.map((file) =>
        file.voice ? (
          <VoiceNote key={file.path} agent={agent} file={file} />
        ) : isShownType(file.mediaType) ? (
          <Shown key={file.path} agent={agent} file={file} />
        ) : (
          <Download key={file.path} agent={agent} file={file} />
        ),
      )}
    </div>
  );
}

/** The recording is fetched only when it is to be played. Its transcript is the message's text. */
function VoiceNote({ agent, file }: Props) {
  const [action, [url, setUrl]] = [useAction(), useState<string>()];
  useEffect(() => () => URL.revokeObjectURL(url ?? ''), [url]);
  const load = async () => {
    // A sender chooses what is called a voice note, so it is never given a type that could open as a page.
    const type = /^(audio|video)\//.test(file.mediaType) ? file.mediaType : 'audio/ogg';
    setUrl(URL.createObjectURL(new Blob([await api.attachment(agent, file)], { type })));
  };
  // biome-ignore lint/a11y/useMediaCaption: the transcript is shown beneath it.
  if (url) return <audio src={url} controls autoPlay />;
  return (
    <>
      <button type="button" class="file" onClick={() => action.run(load)}>
        <Icon name="play" />
        <span>{say('voice.note')}</span>
      </button>
      <Outcome of={action} />
    </>
  );
}

function Shown({ agent, file }: Props) {
  const { name, mediaType, path } = file;
  return (
    <figure>
      <Picture source={`${agent}/${path}`} {...{ name, mediaType }} load={() => api.attachment(agent, file)}>
        <Download agent={agent} file={file} />
      </Picture>
      <figcaption>
        <bdi>{name}</bdi>
      </figcaption>
    </figure>
  );
}

function Download({ agent, file }: Props) {
  const action = useAction();
  const { name, size, pages, mediaType } = file;
  const length = mediaType === 'application/pdf' && pages > 0 ? `${say('file.pages', { pages })} · ` : '';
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
          <small>{action.isBusy ? say('file.downloading') : length + sizeInWords(size)}</small>
        </span>
      </button>
      <Outcome of={action} />
    </>
  );
}
