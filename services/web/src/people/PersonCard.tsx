import { Clock, MessageSquare } from 'lucide-preact';
import type { PrincipalRef } from '../api/types';
import { directAgents } from '../direct/agents';
import { Presence } from '../direct/Presence';
import { openConversation } from '../shell/NewConversation';
import { agents, isDisabled, latest, myId, people } from '../state/directory';
import { formatIn } from '../state/timeZone';
import { attempt } from '../ui/actions';
import { AccountLabels, Avatar } from '../ui/Avatar';
import { Label } from '../ui/controls';
import { Dialog } from '../ui/Dialog';
import { useNow } from '../ui/load';

/** Who someone is. Of a person whom a guest may not see, it shows only what the message has shown. */
export function PersonCard({ of, isHook }: { of: PrincipalRef; isHook?: boolean }) {
  const person = of.kind === 'user' ? people.find(of.id) : undefined;
  const who = latest(of);
  const disabled = isDisabled(of);
  const reachable = (!!person && !disabled) || directAgents().some(({ id }) => id === of.id);
  return (
    <Dialog title={who.display_name} look="brief">
      <div class="person-card">
        <Avatar of={who} />
        <div class="person-facts">
          <p>
            <span>{isHook ? 'A hook' : who.erased ? 'This account has been erased.' : `@${who.handle}`}</span>
            <AccountLabels of={who} />
            {who.kind === 'agent' && <Label tone="agent">Agent</Label>}
            <Presence agent={agents.get(who.id)} />
            {who.kind === 'app' && <Label>App</Label>}
          </p>
          {isHook && <p class="muted">It posts what another service sends. Those who manage the channel set it up.</p>}
          {person?.time_zone && !disabled && <LocalTime zone={person.time_zone} />}
        </div>
      </div>
      {reachable && (
        <div class="form-actions">
          <button
            class="button primary"
            autofocus
            onClick={() => attempt(openConversation(who.id === myId.value ? [] : [who.id]))}
          >
            <MessageSquare /> Message
          </button>
        </div>
      )}
    </Dialog>
  );
}

function LocalTime({ zone }: { zone: string }) {
  const time = formatIn(zone, useNow(1000), { weekday: 'long', hour: 'numeric', minute: '2-digit' });
  if (!time) return null;
  return (
    <p class="muted" title={zone}>
      <Clock /> <span>{time} local time</span>
    </p>
  );
}
