/** Parentheses are part of a URL only in pairs, as in a Wikipedia title. */
const URL_IN_TEXT = /https?:\/\/(?:[^\s<>"'`()[\]\\，。；]|\([^\s<>"'`()[\]\\]{0,200}\))+/gi;

/** An address with no scheme, as a person types it. An app may turn one into a link. */
const BARE =
  /(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?::\d{1,5})?(?:[/?#][^\s<>"'`()[\]\\，。；]*)?/gi;

const unpunctuated = (url: string) => url.replace(/[.,;:!?*]{1,8}$/, '');

/** Returns a URL as it would be requested: normalised, and with no fragment. */
export function canonical(url: string): string {
  return URL.canParse(url) ? new URL(url).href.replace(/#.*/s, '') : url;
}

/** A fragment can carry data, so an address that has one must be known with it. */
export function isAmong(url: string, known: ReadonlySet<string>): boolean {
  return known.has(url) || (!url.includes('#') && known.has(canonical(url)));
}

export function urlsIn(text: string): string[] {
  return (text.match(URL_IN_TEXT) ?? []).map(unpunctuated);
}

/**
 * Rewrites text so that showing or tapping it makes no request. Only the `live` addresses stay, and only as links.
 * No rule looks past a space, so a stream can be passed through it a word at a time.
 */
export function inert(text: string, live: ReadonlySet<string>): string {
  const isLive = (url: string) => isAmong(url, live);
  return text.replace(/\S+/g, (word) => {
    const urls = urlsIn(word);
    const plain = word
      .replace(/!(?=\[)/g, '! ')
      // A bare tag such as <b> or <String> loads nothing.
      .replace(/<(?!\/?(?!style|script)[a-z][a-z0-9]*>)(?=[a-z!?])/gi, '&lt;')
      .replace(/\]:/g, '] :')
      .replace(/\]\((?:(https?:\/\/(?:[^()]|\([^()]*\))+)(?=\)))?/gi, (whole, url?: string) =>
        url && isLive(url) ? whole : `] (${url ?? ''}`,
      );

    const rest = urls
      .filter(isLive)
      .reduce(
        (left, url) =>
          left.replace(new RegExp(`${escaped(url)}(?=[).,;:!?*_"'\`，。；]*$|\\]|\\)|，|。|；)`), ''),
        word,
      );
    // Markdown's marks vanish when it is shown, and an app may make a link of what is left.
    const shown = rest.replace(/\[\.\](?!\()/g, ' ').replace(/\]\(\)?|[\\*_~`[\]]/g, '');
    return isLink(rest) || isLink(shown)
      ? plain
          .replace(/\]\(/g, '] (')
          .replace(/:(?=[\\*_~`]{0,20}\/)/g, '[:]')
          .replace(/\[\.\]|(?<=[\p{L}\p{N}\\*_~`[\])])\.(?=[\\*_~`[\]]*[\p{L}\p{N}])/gu, '[.]')
      : plain;
  });
}

function isLink(word: string): boolean {
  return (
    /[a-z]:\/\/|www\.\S/i.test(word) ||
    (word.match(BARE) ?? []).some((bare) => /[/?#]./.test(bare) || bare.split('.').length > 2)
  );
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** The addresses in what a person typed, who may have left out the scheme. */
export function typedUrls(text: string): string[] {
  const bare = (text.match(BARE) ?? []).map(unpunctuated);
  return [...urlsIn(text), ...bare.flatMap((rest) => [`https://${rest}`, `http://${rest}`])];
}
