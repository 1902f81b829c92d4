import { Blocks, Hash, Lock, MessagesSquare, Sparkles, Users } from 'lucide-preact';
import { base, offlineSince } from '../api/client';
import type { Channel, PrincipalRef } from '../api/types';
import { isGuest, latest, me, partners, people, principal, showsDisabled } from '../state/directory';
import { Label } from './controls';
import { classes } from './format';

const tints = 6;
const graphemes = new Intl.Segmenter();

function initials(name: string): string {
  const words = name.split(/\s+/).slice(0, 2);
  return words
    .map((word) => graphemes.segment(word).containing(0)?.segment)
    .join('')
    .toUpperCase();
}

/** A picture for a principal. It is decoration: the name always stands beside it. */
export function Avatar({ of, small }: { of?: PrincipalRef; small?: boolean }) {
  const size = small && 'small';
  if (of?.kind === 'agent')
    return (
      <span class={classes('avatar agent', size)} aria-hidden="true">
        <Sparkles />
      </span>
    );
  if (of?.kind !== 'user')
    return (
      <span class={classes('avatar other', size)} aria-hidden="true">
        {of ? <Blocks /> : <Users />}
      </span>
    );
  const name = latest(of).display_name;
  // A guest cannot load the picture of someone whom they do not see, though an old message still names it.
  const picture = (me().guest ? people.find(of.id) : latest(of))?.avatar_file_id;
  const look = classes('avatar', size, isGuest(of) && 'guest');
  if (picture && !offlineSince.value)
    return <img class={look} src={`${base}/files/${picture}/thumbnails/small`} alt="" />;
  const tint = Array.from(of.handle).reduce((sum, char) => sum + char.charCodeAt(0), 0) % tints;
  return <span class={`${look} tint-${tint}`} aria-hidden="true" data-initials={initials(name)} />;
}

/** Marks a guest, and a disabled account. */
export const AccountLabels = ({ of }: { of: PrincipalRef }) => (
  <>
    {isGuest(of) && <Label tone="warn">Guest</Label>}
    {isGuest(of) && showsDisabled(of) && ' '}
    {showsDisabled(of) && <Label>Disabled</Label>}
  </>
);

/** Whether a channel needs the mark that a guest reads it. A direct conversation has that in its name. */
export const showsGuests = (channel: Channel) => !!channel.has_guests && channel.kind !== 'dm';

export const GuestsLabel = ({ channel }: { channel: Channel }) =>
  showsGuests(channel) ? <Label tone="warn">Guests</Label> : null;

export function ChannelIcon({ channel }: { channel: Channel }) {
  if (channel.kind === 'dm') {
    const [first, second] = partners(channel);
    return <Avatar of={second ? undefined : principal(first)} small />;
  }
  if (channel.private) return <Lock role="img" aria-label="Private" />;
  return channel.kind === 'forum' ? <MessagesSquare /> : <Hash />;
}
