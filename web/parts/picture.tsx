import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useData } from '../core/data.ts';
import { save } from '../core/save.ts';
import { say } from '../core/say.ts';
import { Sheet } from './sheet.tsx';

/** SVG is not among these: opened in a tab of its own, its address would run its scripts as this page. */
const SHOWN_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/avif'];

export const isShownType = (mediaType: string) => SHOWN_TYPES.includes(mediaType);

/** The media type of a picture that can be shown, by its name. */
export function pictureTypeOf(path: string): string | undefined {
  const type = `image/${path.replace(/.*\./s, '').toLowerCase().replace('jpg', 'jpeg')}`;
  return isShownType(type) ? type : undefined;
}

interface Props {
  /** Another value loads the picture again. */
  source: string;
  name: string;
  mediaType: string;
  load(): Promise<Uint8Array<ArrayBuffer>>;
  /** What stands in its place until it has loaded, or if it cannot be shown. */
  children: ComponentChildren;
}

/** A picture of the workspace. A tap enlarges it. */
export function Picture({ source, name, mediaType, load, children }: Props) {
  const [[isBroken, setBroken], [isLarge, setLarge]] = [useState(false), useState(false)];
  const { value } = useData(source, [], async () => {
    const bytes = await load();
    return { bytes, url: URL.createObjectURL(new Blob([bytes], { type: mediaType })) };
  });
  useEffect(() => () => URL.revokeObjectURL(value?.url ?? ''), [value]);
  if (!value || isBroken) return <>{children}</>;
  return (
    <>
      <button
        type="button"
        class="picture"
        aria-label={say('picture.enlarge', { name })}
        onClick={() => setLarge(true)}
      >
        <img src={value.url} alt={name} onError={() => setBroken(true)} />
      </button>
      {isLarge && (
        <Sheet title={name} onClose={() => setLarge(false)}>
          <img class="enlarged" src={value.url} alt={name} />
          <div class="row ends">
            <button type="button" onClick={() => save(name, value.bytes)}>
              {say('common.download')}
            </button>
            <button type="button" class="primary" onClick={() => setLarge(false)}>
              {say('common.close')}
            </button>
          </div>
        </Sheet>
      )}
    </>
  );
}
