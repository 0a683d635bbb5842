import type { MarkedToken, Token, Tokens } from 'marked';
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { say } from '../core/say.ts';
import { tokensOf } from './tokens.ts';

const ENTITIES = new Map(
  Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', '#39': "'", nbsp: '\u00a0' }),
);

/** What a note has that a message does not. `target` is a path in the workspace, as the note wrote it. */
export interface NoteParts {
  link(target: string, label: ComponentChildren): ComponentChildren;
  picture(target: string, alt: string): ComponentChildren;
  /** The line to highlight, counted from 1. */
  line?: number;
}

interface Context {
  note: NoteParts | undefined;
  /** Takes each piece of text in order, with its source, and highlights those of the wanted line. */
  marked(raw: string, shown: ComponentChildren): ComponentChildren;
}

/** Tokens become elements, and never HTML. So markup stays text, and nothing is loaded from outside. */
export function Markdown({ text, note }: { text: string; note?: NoteParts }) {
  const elements = useMemo(() => {
    try {
      return all(tokensOf(text, note !== undefined), { note, marked: markerOf(text, note?.line) });
    } catch {
      // It is nested too deeply.
      return <p class="verbatim">{text}</p>;
    }
  }, [text, note?.line]);
  return (
    <div class="prose" dir="auto">
      {elements}
    </div>
  );
}

/** A token does not know its line, so each piece is looked for in the source, from where the last one ended. */
function markerOf(source: string, line = 0): Context['marked'] {
  if (line < 1) return (_, shown) => shown;
  const lines = source.split('\n', line);
  const end = lines.join('\n').length;
  const start = end - (lines[line - 1]?.length ?? 0);
  let cursor = 0;
  return (raw, shown) => {
    const at = cursor > end ? -1 : source.indexOf(raw, cursor);
    if (at < 0) return shown;
    cursor = at + raw.length;
    return at < end && cursor > start ? <mark>{shown}</mark> : shown;
  };
}

// Our one extension makes tokens of marked's own kinds.
const all = (tokens: Token[] | undefined, context: Context): ComponentChildren =>
  ((tokens ?? []) as MarkedToken[]).map((token) => block(token, context));

function block(token: MarkedToken, context: Context): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return <p>{all(token.tokens, context)}</p>;
    case 'heading':
      return <p class={`heading depth-${token.depth}`}>{all(token.tokens, context)}</p>;
    case 'code':
      return (
        <Sideways>
          <pre>{token.text.split(/(?<=\n)/).map((line) => context.marked(line.trim(), line))}</pre>
        </Sideways>
      );
    case 'blockquote':
      return <blockquote>{all(token.tokens, context)}</blockquote>;
    case 'list': {
      const items = token.items.map(({ tokens, task }) => (
        <li class={task ? 'ticks' : undefined}>{all(tokens, context)}</li>
      ));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'table':
      return <Sideways>{tableOf(token, context)}</Sideways>;
    case 'hr':
      return <hr />;
    case 'space':
    case 'def':
      return null;
    default:
      return inline(token, context);
  }
}

function inline(token: MarkedToken, context: Context): ComponentChildren {
  switch (token.type) {
    case 'text':
      return token.tokens ? all(token.tokens, context) : context.marked(token.raw, withEntities(token.text));
    case 'escape':
      return token.text;
    case 'strong':
      return <strong>{all(token.tokens, context)}</strong>;
    case 'em':
      return <em>{all(token.tokens, context)}</em>;
    case 'del':
      return <del>{all(token.tokens, context)}</del>;
    case 'codespan':
      return context.marked(token.raw, <code>{token.text}</code>);
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'link':
      return linked(token.href, all(token.tokens, context), context);
    case 'image':
      return context.note && isInWorkspace(token.href)
        ? context.note.picture(token.href, token.text)
        : linked(
            token.href,
            say(token.text ? 'prose.image' : 'prose.bareImage', { alt: token.text }),
            context,
          );
    case 'br':
      return <br />;
    default:
      return context.marked(token.raw, <span class="verbatim">{token.raw}</span>);
  }
}

const withEntities = (text: string) =>
  text.replace(/&(#?\w{2,4});/g, (whole, name: string) => ENTITIES.get(name) ?? whole);

const isInWorkspace = (href: string) => /^(?!\/\/)[^:#]+(#|$)/.test(href) && !href.includes('&#');

/** Only a web or mail address is a link to the outside. */
function linked(href: string, label: ComponentChildren, { note }: Context): ComponentChildren {
  if (note && isInWorkspace(href)) return note.link(href, label);
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function Sideways({ children }: { children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div class="sideways" tabIndex={0}>
      {children}
    </div>
  );
}

function tableOf({ header, rows }: Tokens.Table, context: Context) {
  return (
    <table>
      <thead>
        <tr>
          {header.map(({ tokens, align, text }) =>
            text ? <th class={align ?? undefined}>{all(tokens, context)}</th> : <td />,
          )}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map(({ tokens, align }) => (
              <td class={align ?? undefined}>{all(tokens, context)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
