import { Mic, Paperclip, Search } from 'lucide-preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { api } from '../api/client';
import type { SearchHit } from '../api/types';
import { MessageLink } from '../chat/MessageLink';
import { voiceLabel } from '../chat/preview';
import { FileName } from '../files/FileFace';
import { address, navigate } from '../router';
import { agents, channels, nameOf, people, placeName } from '../state/directory';
import { Rows, Screen } from '../ui/controls';
import { Check, Field, Select, type Option } from '../ui/Form';
import { matchesName } from '../ui/format';
import { Empty, Paged } from '../ui/load';
import { maxMatches, personOption } from '../ui/people';
import { Picker } from '../ui/Picker';

/** The query lives in the address, so that going back from a hit returns to the results. */
function search(form: HTMLFormElement): void {
  const filled = [...new FormData(form)].filter(
    (entry): entry is [string, string] => typeof entry[1] === 'string' && entry[1] !== '',
  );
  navigate(`/search?${new URLSearchParams(filled).toString()}`, 'replace');
}

function timeOn(day: string | undefined, clock: string): string | undefined {
  const time = new Date(`${day ?? ''}T${clock}`);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

/** Disabled people are among them, because their messages stay. */
async function searchAuthors(text: string): Promise<Option[]> {
  const bots = agents.values().filter((agent) => matchesName(text, `${agent.display_name} ${agent.handle}`));
  return [...(await people.search(text, maxMatches)), ...bots].map(personOption);
}

export function SearchPage() {
  const words = useRef<HTMLInputElement>(null);
  const get = (name: string) => address.value.searchParams.get(name) ?? undefined;
  const q = get('q')?.trim();
  const filters = {
    channel_id: get('channel'),
    author_id: get('author'),
    has_file: get('files') ? true : undefined,
    after: timeOn(get('since'), '00:00:00'),
    before: timeOn(get('until'), '23:59:59.999'),
  };
  const places = channels.values().map(({ id }): Option => [id, placeName(id)]);
  const author: Option | undefined = filters.author_id ? [filters.author_id, nameOf(filters.author_id)] : undefined;
  useLayoutEffect(() => words.current?.focus(), []);

  return (
    <Screen title="Search">
      <form
        class="search-form"
        role="search"
        onChange={(event) => search(event.currentTarget)}
        onSubmit={(event) => {
          event.preventDefault();
          search(event.currentTarget);
        }}
      >
        <div class="search-words">
          <input
            ref={words}
            type="search"
            name="q"
            defaultValue={q}
            aria-label="Words to find"
            placeholder="Words to find"
          />
          <button class="button primary">Search</button>
        </div>
        <Select label="In" name="channel" initial={get('channel')} options={[['', 'All channels'], ...places]} />
        <Picker label="From" name="author" initial={author} none="Anyone" search={searchAuthors} />
        <Field label="Since" name="since" type="date" initial={get('since')} optional />
        <Field label="Until" name="until" type="date" initial={get('until')} optional />
        <Check label="Only messages with files" name="files" initial={filters.has_file} />
      </form>
      {q ? (
        <Paged
          list={(page) => api.GET('/search', { params: { query: { ...page, ...filters, q } } })}
          subject={[address.value.search]}
        >
          {(hits) => (
            <Rows empty="Nothing matches. Try fewer words, or remove a filter.">
              {hits.map((hit) => (
                <MessageLink key={hit.message.id} message={hit.message}>
                  <Source hit={hit} />
                  <span class="excerpt">
                    <Snippet hit={hit} />
                  </span>
                </MessageLink>
              ))}
            </Rows>
          )}
        </Paged>
      ) : (
        <Empty icon={Search} title="Find messages and files">
          <p>
            The text of files and voice messages is searched too. Case and accents do not matter. Put words in double
            quotes to find an exact phrase.
          </p>
        </Empty>
      )}
    </Screen>
  );
}

/** Says where a snippet is from, unless that is the text of a written message. */
function Source({ hit: { message, file_name } }: { hit: SearchHit }) {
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

/** A snippet is cut from the source, so it cannot be parsed, and only the marks that are plainly noise are dropped. */
const markdownMarks = /\*\*|`+|\|(?: ?:?-+:? ?\|)+/g;

function Snippet({ hit: { snippet, matches, file_id } }: { hit: SearchHit }) {
  // The server counts code points, and strings count UTF-16 units.
  const points = Array.from(snippet);
  const cut = (start?: number, end?: number) => {
    const text = points.slice(start, end).join('');
    return file_id ? text : text.replace(markdownMarks, '');
  };
  return (
    <>
      {matches.map(({ start, end }, i) => (
        <>
          {cut(matches[i - 1]?.end, start)}
          <mark>{cut(start, end)}</mark>
        </>
      ))}
      {cut(matches.at(-1)?.end)}
    </>
  );
}
