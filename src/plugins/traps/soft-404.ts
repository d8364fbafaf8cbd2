import { targetOf, withoutQuery } from '../../formats/url/shape.js';
import type { ParsedDocument } from '../../model/document.js';

const MENTIONS_LOSS =
  /404|found|exist|find|gefunden|trouv|encontr|trovat|gevonden|найден|見つかりません|不存在|未找到/i;
const THING = '(?:(?:the|this|that) )?(?:requested )?(?:page|file|document|article|product|item|content|resource|url)';
const IS_LOST =
  "(?:(?:was |is )?not found|(?:could|can) ?(?:not|n?'t) be found|(?:does ?(?:not|n't)|no longer) exists?)";
const FOREIGN =
  'seite (?:wurde )?nicht gefunden|page (?:non trouvée|introuvable)|p[áa]gina (?:no|não|non|niet) (?:encontrada|trovata|gevonden)|страница не найдена|ページが見つかりません|页面(?:不存在|未找到)';
const CODE = '(?:(?:http )?(?:error|fehler|erreur) )?404(?: error)?';
const LABEL = new RegExp(
  `^(?:(?:wh)?oops |sorry |error )?(?:${CODE}|(?:${CODE} )?(?:not found|${THING} ${IS_LOST}|(?:we )?(?:can't|couldn't|cannot) find ${THING}|${FOREIGN})(?: ${CODE})?)$`,
);
const APOLOGY = new RegExp(
  `${THING} (?:that )?you(?:'re| are| were| have)? (?:requested|asked for|looking for|tried to \\w+) ${IS_LOST}|(?:the requested (?:page|url)(?: \\S+)?|(?:sorry|oops) ${THING}) ${IS_LOST}|(?:can't|couldn't|cannot|could not) find (?:the|that) page`,
);
const SEPARATOR = /\s[-–—|·»]\s|::?\s|\|/;

/** Characters outside links: of a bare message, of a message in a site's template, and of a template with a long footer. */
const BARE = 250;
const BRIEF = 1000;
const TEMPLATED = 3000;

const plain = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/[^\p{L}\d']+/gu, ' ')
    .trim();

/** Whether the title is what the address asks for, as "Errors" is at /api/errors. */
function isNamedBy(url: string, title: string): boolean {
  const name = plain(
    withoutQuery(targetOf(url))
      .split('/')
      .findLast(Boolean)
      ?.replace(/\.\w+$/, '') ?? '',
  );
  const parts = title.split(SEPARATOR).map(plain);
  return name !== '' && parts.includes(name) && !parts.some((part) => LABEL.test(part));
}

/**
 * Whether a page that came with status 200 only says that there is no such page. Its title or first heading has to be
 * that message and no more, so an article about the error is not one.
 */
export function isSoft404(
  url: string,
  { title, headings, text }: Pick<ParsedDocument, 'title' | 'headings' | 'text'>,
  links: readonly { text?: string }[],
): boolean {
  const names = [title, ...headings.slice(0, 2)];
  if (text.length <= BARE) names.push(text);
  if (!names.some((name) => MENTIONS_LOSS.test(name))) return false;
  const ownLength = links.reduce((rest, link) => rest - (link.text?.length ?? 0), text.length);
  if (ownLength > TEMPLATED) return false;
  const apologises = APOLOGY.test(plain(text));
  const labels = names.flatMap((name) => name.split(SEPARATOR).map(plain)).filter((label) => LABEL.test(label));
  // Its address says that this is its subject, or its number.
  const isSubject = /404|not.?found/i.test(url.slice(url.indexOf('/', 8)));
  if (labels.length === 0 || labels.every((label) => label === '404')) {
    return apologises && ownLength <= (labels.length > 0 ? BRIEF : BARE);
  }
  if (isSubject || (!apologises && isNamedBy(url, title)))
    return ownLength <= BARE && (apologises || ownLength < BARE / 4);
  // "Not found: a history of lost things" leads with the words, but a site's name is short.
  const isArticle = title.split(SEPARATOR).some((part) => part.split(' ').length > 4 && !LABEL.test(plain(part)));
  return apologises || (ownLength <= BRIEF && !isArticle);
}
