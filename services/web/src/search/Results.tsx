import { Heading, Mic, Paperclip } from 'lucide-preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { api } from '../api/client';
import type { paths, SearchHit } from '../api/types';
import { MessageLink } from '../chat/MessageLink';
import { voiceLabel } from '../chat/preview';
import { FileName } from '../files/FileFace';
import { expiries } from '../state/expiry';
import { Rows } from '../ui/controls';
import { Paged } from '../ui/load';
import { snippetParts } from './snippet';

/** Where a person was in the results. It holds no hit, so that what has been deleted since does not come back. */
interface Place {
  pages: number;
  scrollTop: number;
  /** The address of the hit that was opened last. */
  opened?: string;
}

const places = new Map<string, Place>();

/** Whether the person comes back to these results. */
export const wasLeft = (visit: string) => places.has(visit);

interface Props {
  /** Names the entry of the browser's history. */
  visit: string;
  query: paths['/search']['get']['parameters']['query'];
}

/** The hits of a search. After Back they load as far as before, and the one that was opened has the focus. */
export function Results({ visit, query }: Props) {
  const place = useRef(places.get(visit) ?? { pages: 1, scrollTop: 0 }).current;
  useLayoutEffect(() => () => void places.set(visit, place), []);
  return (
    <Paged
      list={(page) => api.GET('/search', { params: { query: { ...page, ...query } } })}
      refresh={[expiries.value]}
      depth={place}
    >
      {(hits) => <Hits hits={hits} place={place} />}
    </Paged>
  );
}

function Hits({ hits, place }: { hits: SearchHit[]; place: Place }) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const scroller = list.current?.closest('.scroll');
    if (!scroller) return;
    if (place.scrollTop) scroller.scrollTop = place.scrollTop;
    [...scroller.querySelectorAll('a')].find(({ href }) => href === place.opened)?.focus();
    const note = () => (place.scrollTop = scroller.scrollTop);
    scroller.addEventListener('scroll', note);
    return () => scroller.removeEventListener('scroll', note);
  }, []);
  return (
    <div ref={list} onClick={({ target }) => target instanceof Element && (place.opened = target.closest('a')?.href)}>
      <Rows empty="Nothing matches. Try fewer words, or remove a filter.">
        {hits.map((hit) => (
          <MessageLink key={hit.message.id} message={hit.message}>
            <Source hit={hit} />
            <span class="excerpt">
              {snippetParts(hit).map(({ text, matched }) => (matched ? <mark>{text}</mark> : text))}
            </span>
          </MessageLink>
        ))}
      </Rows>
    </div>
  );
}

/** Says where a snippet is from, unless that is the text of a written message. */
function Source({ hit: { message, file_name, in_title } }: { hit: SearchHit }) {
  if (in_title) {
    return (
      <span class="hit-source">
        <Heading /> In the title
      </span>
    );
  }
  if (message.kind === 'voice') {
    return (
      <span class="hit-source">
        <Mic /> {voiceLabel(message.attachments[0]?.file.duration_ms)}
      </span>
    );
  }
  if (!file_name) return null;
  return (
    <span class="hit-source">
      <Paperclip /> <span class="unseen">In the file </span>
      <FileName name={file_name} />
    </span>
  );
}
