import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { ApiError } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Markdown, type NoteParts } from '../markdown/markdown.tsx';
import { Picture, pictureTypeOf } from '../parts/picture.tsx';
import { Back, Empty, Loaded } from '../parts/states.tsx';
import { folderOf, nameOf } from './folder.tsx';
import type { Opened } from './text-file.ts';

const FRONT_MATTER = /^---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/s;

const plain = (path: string) => path.normalize().toLowerCase();

/** Unlike `decodeURIComponent`, this leaves a lone percent sign as it is. */
const decoded = (text: string) =>
  text.replace(/(%[\da-f]{2})+/gi, (run) => new URLSearchParams(`=${run}`).get('') ?? run);

/** Finds the file that a link means: beside its note, from the root, or anywhere by its name, as Obsidian does. */
async function resolve(agent: string, from: string, target: string): Promise<string | undefined> {
  const written = decoded(target.replace(/#.*/s, ''));
  const parts = written.startsWith('/') ? [] : from.split('/').slice(0, -1);
  for (const part of written.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  const beside = parts.join('/');
  const among = async (folder: string | undefined, isMeant: (path: string) => boolean) => {
    const { items } = await api.list('GET /v1/agents/{agent}/files', { agent, query: { folder } });
    return items
      .map(({ path }) => path)
      .find((path) => [path, path.replace(/\.md$/i, '')].map(plain).some(isMeant));
  };
  const nearby = await among(`${folderOf(beside)}/`, (path) => path === plain(beside)).catch(
    (error: unknown) =>
      error instanceof ApiError && error.code === 'invalid_path' ? undefined : Promise.reject(error),
  );
  return nearby ?? among(undefined, (path) => `/${path}`.endsWith(`/${plain(written)}`));
}

/** A link is resolved only when it is followed, because that may list the whole workspace. */
export function FollowLink({ agent, from, target }: { agent: string; from: string; target: string }) {
  const data = useData(target, [], async () => ({ path: await resolve(agent, from, target) }));
  const path = data.value?.path;
  useEffect(() => void (path && location.replace(linkTo('memory', 'file', path))), [path]);
  return (
    <>
      <Back href={linkTo('memory', 'file', from)}>{nameOf(from)}</Back>
      <Loaded data={data}>{() => !path && <Empty title={say('notes.noTarget')} />}</Loaded>
    </>
  );
}

function partsOf(agent: string, from: string): NoteParts {
  const link: NoteParts['link'] = (target, label) => (
    <a href={linkTo('memory', 'link', from, target)}>{label}</a>
  );
  const load = async (target: string) =>
    api.attachment(agent, { path: (await resolve(agent, from, target)) ?? target });
  return {
    link,
    picture(target, alt) {
      const [mediaType, name] = [pictureTypeOf(target), alt || nameOf(target)];
      return mediaType ? (
        <Picture source={target} name={name} mediaType={mediaType} load={() => load(target)}>
          {link(target, name)}
        </Picture>
      ) : (
        link(target, name)
      );
    },
  };
}

/** A file as it is read: a picture, a note, or plain text. */
export function Note({
  agent,
  path,
  file,
  line,
}: {
  agent: string;
  path: string;
  file: Opened;
  line: number;
}) {
  const [card, mediaType, { text, etag, bytes }] = [useRef<HTMLDivElement>(null), pictureTypeOf(path), file];
  useLayoutEffect(() => card.current?.querySelector('mark')?.scrollIntoView({ block: 'center' }), []);
  const notText = <Empty title={say(text === undefined ? 'notes.notText' : 'notes.empty')} />;
  if (mediaType)
    return (
      <Picture source={etag} name={nameOf(path)} mediaType={mediaType} load={async () => bytes}>
        {notText}
      </Picture>
    );
  if (!text) return notText;

  const isMarkdown = /\.(md|markdown)$/i.test(path);
  const [head = '', fields] = (isMarkdown && FRONT_MATTER.exec(text)) || [];
  const headLines = head.split('\n').length - 1;
  return (
    <div class="card" ref={card}>
      {fields !== undefined && <FrontMatter text={fields} line={line - 1} />}
      {isMarkdown ? (
        <Markdown text={text.slice(head.length)} note={{ ...partsOf(agent, path), line: line - headLines }} />
      ) : (
        <pre>{text.split(/(?<=\n)/).map((one, at) => (at + 1 === line ? <mark>{one}</mark> : one))}</pre>
      )}
    </div>
  );
}

/** Each field's value is shown as it was written. */
function FrontMatter({ text, line }: { text: string; line: number }) {
  let lines = 0;
  return (
    <dl class="front-matter">
      {text.split(/\n(?=[^\s#-][^\n:]*:)/).map((field) => {
        const first = lines + 1;
        lines += field.split('\n').length;
        const [, name = '', written = field] = /^([^\n:]*):(.*)/s.exec(field) ?? [];
        const value = written.trim().replace(/^[ \t]+/gm, '');
        return (
          <div>
            <dt>{name}</dt>
            <dd class="verbatim">{line >= first && line <= lines ? <mark>{value}</mark> : value}</dd>
          </div>
        );
      })}
    </dl>
  );
}
