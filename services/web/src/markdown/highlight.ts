import hljs from 'highlight.js/lib/common';
import { sanitize } from './render';

/** Colours a code block whose fence names a known language. This module loads with the first such block. */
export function highlight(code: Element): void {
  const language = /language-(\S+)/.exec(code.className)?.[1];
  if (!language || !hljs.getLanguage(language)) return;
  code.replaceChildren(sanitize(hljs.highlight(code.textContent, { language }).value));
}
