import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';

const ENTITIES: Record<string, string> = {
  lt: '<',
  gt: '>',
  amp: '&',
  quot: '"',
  '#39': "'",
  nbsp: '\u00a0',
};

/** Tokens become elements, and never HTML. So markup stays text, nothing is loaded, and only a web or mail address is a link. */
export function Markdown({ text, breaks = true }: { text: string; breaks?: boolean }) {
  const elements = useMemo(() => {
    try {
      return all(lexer(text, { gfm: true, breaks }));
    } catch {
      // It is nested too deeply.
      return <p class="verbatim">{text}</p>;
    }
  }, [text, breaks]);
  return (
    <div class="prose" dir="auto">
      {elements}
    </div>
  );
}

// With no extension, marked makes only tokens of its own.
const all = (tokens: Token[] = []): ComponentChildren => (tokens as MarkedToken[]).map(one);

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'heading':
      return <p class="heading">{all(token.tokens)}</p>;
    case 'text':
      return token.tokens
        ? all(token.tokens)
        : token.text.replace(/&(#?\w{2,4});/g, (whole, name: string) => ENTITIES[name] ?? whole);
    case 'escape':
      return token.text;
    case 'strong':
      return <strong>{all(token.tokens)}</strong>;
    case 'em':
      return <em>{all(token.tokens)}</em>;
    case 'del':
      return <del>{all(token.tokens)}</del>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'blockquote':
      return <blockquote>{all(token.tokens)}</blockquote>;
    case 'list': {
      const items = token.items.map(({ tokens }) => <li>{all(tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return <Table {...token} />;
    case 'link':
      return linked(token.href, all(token.tokens));
    case 'image':
      return linked(token.href, `[Image${token.text && `: ${token.text}`}]`);
    case 'hr':
      return <hr />;
    case 'br':
      return <br />;
    case 'space':
    case 'def':
      return null;
    default:
      return <span class="verbatim">{token.raw}</span>;
  }
}

function linked(href: string, label: ComponentChildren): ComponentChildren {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function Table({ header, rows }: Tokens.Table) {
  return (
    <table>
      <thead>
        <tr>
          {header.map(({ tokens }) => (
            <th>{all(tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map(({ tokens }) => (
              <td>{all(tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
