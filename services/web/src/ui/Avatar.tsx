import { Blocks, Hash, Lock, MessagesSquare, Sparkles, Users } from 'lucide-preact';
import { base } from '../api/client';
import type { Channel, PrincipalRef } from '../api/types';
import { partners, people, principal } from '../state/directory';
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
  const { avatar_file_id: picture, display_name: name } = people.get(of.id) ?? of;
  if (picture) return <img class={classes('avatar', size)} src={`${base}/files/${picture}/thumbnails/small`} alt="" />;
  const tint = Array.from(of.handle).reduce((sum, char) => sum + char.charCodeAt(0), 0) % tints;
  return <span class={classes(`avatar tint-${tint}`, size)} aria-hidden="true" data-initials={initials(name)} />;
}

export function ChannelIcon({ channel }: { channel: Channel }) {
  if (channel.kind === 'dm') {
    const [first, second] = partners(channel);
    return <Avatar of={second ? undefined : principal(first)} small />;
  }
  if (channel.private) return <Lock role="img" aria-label="Private" />;
  return channel.kind === 'forum' ? <MessagesSquare /> : <Hash />;
}
