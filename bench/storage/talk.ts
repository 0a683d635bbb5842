import { z } from 'zod';
import { type Block, type Model, type ModelRequest, textOf } from '../../lib/model/model.ts';
import { NO_TOKENS } from '../../lib/model/usage.ts';
import { randomId } from '../../lib/platform/ids.ts';
import { FactKind } from '../../lib/text/note-lines.ts';

const COMMON = 'the to I and a you of it for is in that on with my have be can this at will was'.split(' ');
const STARTS = 'b c d f g h l m n p r s t v w br ch cl gr pl sh st th tr'.split(' ');
const ENDS = 'a e i o u an ar el en er in ing ol on or ow un ust'.split(' ');
const VOCABULARY = 20_000;

const Asked = z.object({ properties: z.record(z.string(), z.unknown()) });

/** Made-up talk that is the same on every run. Its words are as long, and as unevenly common, as English ones. */
export class Talk {
  #state = 1;
  readonly #words = Array.from({ length: VOCABULARY }, (_, rank) =>
    Array.from({ length: rank < 300 ? 1 : 2 }, () => this.#oneOf(STARTS) + this.#oneOf(ENDS)).join(''),
  );

  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number {
    return least + Math.floor(this.#random() * (most - least + 1));
  }

  sentences(chars: number): string {
    let text = '';
    while (text.length < chars) {
      const word = this.#random() < 0.3 ? this.#oneOf(COMMON) : this.#words[this.#rank()];
      text += `${word}${this.#random() < 0.08 ? '.' : ''} `;
    }
    return `${text.trimEnd().replace(/\.$/, '')}.`;
  }

  /** A model whose replies have one to three paragraphs. One turn in four makes a call first. */
  readonly model: Model = async (request, { onText }) => {
    const content = request.schema ? this.#answer(request) : this.#step(request);
    const text = textOf(content);
    if (text && !request.schema) onText(text);
    const inputTokens = Math.round(
      JSON.stringify([request.system, request.tools, request.messages]).length / 4,
    );
    const tokens = { ...NO_TOKENS, inputTokens, outputTokens: Math.round(text.length / 4) };
    return { kind: 'reply', content, stopReason: text ? 'end_turn' : 'tool_use', tokens };
  };

  #step({ messages }: ModelRequest): Block[] {
    const hasResult = messages.at(-1)?.content.some(({ type }) => type === 'tool_result');
    if (!hasResult && this.#random() < 0.25)
      return [{ type: 'tool_use', id: `toolu_${randomId()}`, ...this.#call() }];
    const count = this.between(1, 3);
    const paragraphs = Array.from({ length: count }, () => this.sentences(this.between(100, 700) / count));
    return [{ type: 'text', text: paragraphs.join('\n\n') }];
  }

  #call(): { name: string; input: object } {
    const kind = this.between(1, 10);
    if (kind <= 4) return { name: 'memory_search', input: { query: this.sentences(20) } };
    if (kind <= 7) return { name: 'read', input: { path: 'MEMORY.md' } };
    if (kind <= 9)
      return {
        name: 'write',
        input: { path: `notes/${this.between(1, 20)}.md`, content: this.sentences(300) },
      };
    const schedule = { kind: 'at', inMinutes: this.between(30, 600) };
    return { name: 'cron', input: { action: 'add', schedule, reminder: this.sentences(30) } };
  }

  /** The small model notes a fact for every third message, and leaves every other list empty. */
  #answer({ schema, messages }: ModelRequest): Block[] {
    const said = [...textOf(messages[0]?.content ?? []).matchAll(/^User: (.*)/gm)];
    const facts = said
      .filter(() => this.#random() < 1 / 3)
      .map(([, text = '']) => ({
        kind: this.#oneOf(FactKind.options),
        subject: this.sentences(4),
        text: `User said ${text}`,
      }));
    const handoff = {
      done: this.sentences(120),
      status: this.sentences(120),
      blocked: '',
      next: this.sentences(80),
    };
    const known: Record<string, unknown> = { facts, handoff, summary: this.sentences(2000) };
    const fields = Object.keys(Asked.parse(schema).properties).map((name) => [name, known[name] ?? []]);
    return [{ type: 'text', text: JSON.stringify(Object.fromEntries(fields)) }];
  }

  #rank(): number {
    return Math.floor(VOCABULARY ** this.#random()) - 1;
  }

  #oneOf(choices: readonly string[]): string {
    return choices[this.between(0, choices.length - 1)] ?? '';
  }

  #random(): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return this.#state / 2 ** 32;
  }
}
