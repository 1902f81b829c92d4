import { useEffect, useState } from 'preact/hooks';
import { api, call } from '../api/client';
import { channelPath, navigate } from '../router';
import { activePeople, channels, displayName, myId, refreshPeople } from '../state/directory';
import { FormDialog } from '../ui/Dialog';
import { Check } from '../ui/Form';
import { fold } from '../ui/format';

/** Opens the direct conversation with these people, which is created if there is none. */
export async function openConversation(user_ids: string[]): Promise<void> {
  const channel = await call(api.POST('/dms', { body: { user_ids } }));
  channels.put(channel);
  navigate(channelPath(channel.id));
}

export function NewConversation() {
  const [filter, setFilter] = useState('');
  useEffect(refreshPeople, []);
  const others = activePeople().filter(({ id }) => id !== myId.value);
  return (
    <FormDialog title="New direct message" submit="Open" onSubmit={(values) => openConversation(values.all('person'))}>
      <input
        type="search"
        aria-label="Find people"
        placeholder="Find people"
        onInput={(event) => setFilter(fold(event.currentTarget.value))}
      />
      <fieldset class="pick-list">
        <legend class="unseen">People</legend>
        {others.map((person) => (
          <div key={person.id} hidden={!fold(`${displayName(person)} ${person.handle}`).includes(filter)}>
            <Check name="person" value={person.id} label={displayName(person)} hint={`@${person.handle}`} />
          </div>
        ))}
      </fieldset>
      <p class="muted">Choose nobody for a place to keep your own notes.</p>
    </FormDialog>
  );
}
