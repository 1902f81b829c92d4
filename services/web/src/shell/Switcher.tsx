import { Search } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { inBackground } from '../api/client';
import { channelPath, navigate } from '../router';
import { byName, channelName, channels, displayName, me, partners, people, spaces } from '../state/directory';
import { unread } from '../state/stores';
import { attempt } from '../ui/actions';
import { Avatar, ChannelIcon } from '../ui/Avatar';
import { Dialog } from '../ui/Dialog';
import { fold } from '../ui/format';
import { arrowTarget, isComposing } from '../ui/keys';
import { openConversation } from './NewConversation';
import { routes } from './routes';

const maxPlaces = 8;

interface Place {
  icon: ComponentChildren;
  name: string;
  detail?: string;
  go: () => void;
}

/** Channels with news first, then the other channels, people and pages. */
function allPlaces(): Place[] {
  const hasNews = (id: string) => Number(unread.badges.value.get(id)?.unread ?? false);
  const groups = channels.values().filter((channel) => channel.kind !== 'dm' || partners(channel).length > 1);
  const page = (icon: ComponentChildren, name: string, path: string): Place => ({
    icon,
    name,
    go: () => navigate(path),
  });
  return [
    ...groups
      .sort((a, b) => hasNews(b.id) - hasNews(a.id) || Number(a.archived) - Number(b.archived))
      .map((channel) => ({
        ...page(<ChannelIcon channel={channel} />, channelName(channel), channelPath(channel.id)),
        detail: channel.archived ? 'Archived' : spaces.get(channel.space_id)?.name,
      })),
    ...people
      .values()
      .filter(({ disabled }) => !disabled)
      .sort(byName)
      .map((person) => ({
        icon: <Avatar of={person} small />,
        name: displayName(person),
        detail: `@${person.handle}`,
        go: () => attempt(openConversation(person.id === me().id ? [] : [person.id])),
      })),
    ...routes.flatMap(({ path, link }) =>
      link && (me().owner || !link.ownersOnly) ? page(<link.icon />, link.name, path) : [],
    ),
  ];
}

/** Goes anywhere by typing part of its name, or hands the words to the search. */
export function Switcher() {
  const [text, setText] = useState('');
  const [chosen, setChosen] = useState(0);
  // The matches join the people that are held, whom the list offers without waiting.
  useEffect(() => inBackground(people.search(text, maxPlaces)), [text.trim()]);
  const typed = fold(text.trim().replace(/^#/, ''));
  const leads = (place: Place) => Number(fold(place.name).startsWith(typed));
  const places = allPlaces()
    .filter((place) => fold(`${place.name} ${place.detail ?? ''}`).includes(typed))
    .sort((a, b) => leads(b) - leads(a))
    .slice(0, maxPlaces);
  places.push({
    icon: <Search />,
    name: typed ? `Search messages for “${text.trim()}”` : 'Search messages',
    go: () => navigate(`/search?${new URLSearchParams({ q: text.trim() }).toString()}`),
  });

  function onKeyDown(event: KeyboardEvent) {
    const next = arrowTarget(event, chosen, places.length);
    if (isComposing(event) || (next === undefined && event.key !== 'Enter')) return;
    event.preventDefault();
    if (next === undefined) places[chosen]?.go();
    else setChosen(next);
  }

  return (
    <Dialog title="Search or jump to" look="palette">
      <input
        type="text"
        role="combobox"
        aria-label="Channel, person or words"
        placeholder="A channel, a person, or words to search for"
        aria-expanded
        aria-controls="places"
        aria-activedescendant={`place-${chosen}`}
        autocomplete="off"
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setChosen(0);
        }}
      />
      <ul class="options" id="places" role="listbox" aria-label="Places">
        {places.map((place, i) => (
          <li key={i} id={`place-${i}`} role="option" aria-selected={i === chosen} onClick={place.go}>
            {place.icon} <b>{place.name}</b> <span class="muted">{place.detail}</span>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
