import DOMPurify from 'dompurify';
import { Marked, type Token, type TokenizerAndRendererExtension } from 'marked';

const escape = (text: string) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

/** Follows the server's rule for where a handle starts and ends. */
const mention: TokenizerAndRendererExtension = {
  name: 'mention',
  level: 'inline',
  start: (source) => source.indexOf('@'),
  tokenizer(source, before) {
    const raw = /^@[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?/i.exec(source)?.[0];
    if (raw && !/[\p{L}\p{N}_.@/-]/u.test(before.at(-1)?.raw.slice(-1) ?? '')) return { type: 'mention', raw };
  },
  renderer: ({ raw }) => `<span data-handle="${raw.slice(1).toLowerCase()}">${raw}</span>`,
};

/** The parser pads every row to the width of the header, so a wide table grows with the square of its text. */
const maxTableColumns = 64;

const marked = new Marked({
  gfm: true,
  breaks: true,
  extensions: [mention],
  tokenizer: {
    // Without these two, HTML in a message is ordinary text.
    html: () => undefined,
    tag: () => undefined,
    // False leaves it to the usual tokenizer.
    table: (source) =>
      (source.split('\n', 1)[0]?.match(/\|/g)?.length ?? 0) > maxTableColumns + 1 ? undefined : false,
  },
  walkTokens(token) {
    // The language becomes a class, and any more than a name could pick one of ours.
    if (token.type === 'code') token.lang = /^[\w+#.-]+(?=\s|$)/.exec(String(token.lang ?? ''))?.[0];
  },
  renderer: {
    // Loading a remote image would tell its host who reads the message, and when.
    image: ({ href, text }) => `<a href="${escape(href)}">${escape(text || href)}</a>`,
    checkbox: ({ checked }) =>
      `<span role="img" aria-label="${checked ? 'Done' : 'To do'}">${checked ? '☑' : '☐'}</span> `,
  },
});

/** The only way from a string to nodes. The parser already escapes; this is the second line of defence. */
export function sanitize(html: string): DocumentFragment {
  const fragment = DOMPurify.sanitize(html, {
    RETURN_DOM_FRAGMENT: true,
    ALLOWED_TAGS:
      'a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre span strong table tbody td th thead tr ul'.split(
        ' ',
      ),
    ALLOWED_ATTR: ['href', 'title', 'class', 'align', 'start', 'role'],
    ADD_URI_SAFE_ATTR: ['align', 'start'],
    ALLOWED_URI_REGEXP: /^(?:https?:|mailto:|\/)/i,
  });
  return fragment ?? new DocumentFragment();
}

/** Turns a message into nodes. `mentionClass` styles the handles that name someone, and leaves the others plain. */
export function renderMarkdown(source: string, mentionClass: (handle: string) => string): DocumentFragment {
  const fragment = sanitize(parse(source));
  for (const link of fragment.querySelectorAll('a')) {
    if (link.origin === location.origin && /^\/[cm]\//.test(link.pathname)) continue;
    link.target = '_blank';
    link.rel = 'noopener noreferrer';
  }
  for (const span of fragment.querySelectorAll<HTMLElement>('[data-handle]'))
    span.className = mentionClass(span.dataset.handle ?? '');
  // What scrolls sideways must be reachable by keyboard.
  for (const block of fragment.querySelectorAll<HTMLElement>('pre, table')) block.tabIndex = 0;
  return fragment;
}

function parse(source: string): string {
  try {
    return marked.parse(source, { async: false });
  } catch {
    // Nesting thousands deep overflows the parser's stack.
    return `<pre>${escape(source)}</pre>`;
  }
}

const previewChars = 300;

function textOf(token: Token): string {
  const inner = ('items' in token ? token.items : 'tokens' in token ? token.tokens : undefined) as Token[] | undefined;
  const text = inner?.map(textOf).join('') ?? ('text' in token ? String(token.text) : token.raw);
  return ['paragraph', 'heading', 'list_item', 'code'].includes(token.type) ? `${text} ` : text;
}

/** The start of a message on one line and without its marks, for quotes and notifications. */
export function plainText(source: string): string {
  return marked.lexer(source.slice(0, previewChars)).map(textOf).join('').replace(/\s+/g, ' ').trim();
}
