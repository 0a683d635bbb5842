import type { Output } from '../../lib/client/index.ts';
import { linkTo } from '../core/place.ts';
import { sessionIn } from '../core/words.ts';
import { Outside } from '../parts/states.tsx';

type Result = Output<'GET /v1/agents/{agent}/memory/search'>['items'][number];

/** Why a result is there, when it has none of the words to show for it. */
const REASONS = {
  words: '',
  meaning: ' · similar in meaning',
  name: ' · by its name',
  date: ' · by its date',
};

export function ResultCard({ path, startLine, text, date, trust, match }: Result) {
  const session = sessionIn(path);
  const line = match?.excerptLine ?? startLine;
  const place = line > 0 ? `${path}, line ${line}` : path;
  return (
    <a class="card" href={session ? linkTo('chat', session) : linkTo('memory', 'file', path)}>
      <small>
        {session ? `Conversation${date ? `, ${date}` : ''}` : place}
        {match && REASONS[match.by]} <Outside trust={trust} />
      </small>
      <span class="verbatim">{match ? highlighted(match) : text.trim()}</span>
    </a>
  );
}

function highlighted({ excerpt, highlights }: NonNullable<Result['match']>) {
  return [
    ...highlights.flatMap(({ start, end }, at) => [
      excerpt.slice(highlights[at - 1]?.end ?? 0, start),
      <mark key={start}>{excerpt.slice(start, end)}</mark>,
    ]),
    excerpt.slice(highlights.at(-1)?.end ?? 0),
  ];
}
