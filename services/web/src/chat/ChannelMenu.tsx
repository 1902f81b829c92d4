import {
  AtSign,
  Bell,
  BellOff,
  Check,
  ChevronDown,
  Download,
  LogIn,
  LogOut,
  Star,
  StarOff,
  Workflow,
  type LucideIcon,
} from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import type { Channel, NotificationLevel } from '../api/types';
import { ExportDialog } from '../exports/lazy';
import { automationsPath, navigate } from '../router';
import { rightsIn } from '../state/access';
import { channelName } from '../state/directory';
import { isJoined, isStarred, levelOf, setJoined, setLevel, setStarred } from '../state/preferences';
import { attempt } from '../ui/actions';
import { openDialog } from '../ui/Dialog';
import { Menu, MenuItem } from '../ui/Menu';

interface LevelChoice {
  level: NotificationLevel;
  icon: LucideIcon;
  name: string;
}

const channelLevels: LevelChoice[] = [
  { level: 'all', icon: Bell, name: 'Every message' },
  { level: 'mentions', icon: AtSign, name: 'Mentions and my threads' },
  { level: 'none', icon: BellOff, name: 'Muted, except mentions' },
];

/** In a direct conversation, the default level already means every message. */
const directLevels: LevelChoice[] = [
  { level: 'mentions', icon: Bell, name: 'Every message' },
  { level: 'none', icon: BellOff, name: 'Muted, except mentions' },
];

interface Props {
  channel: Channel;
  label: string;
  face?: ComponentChildren;
  /** Further items. */
  children?: ComponentChildren;
}

/** One's own choices about a channel: the star, the notification level, and joining or leaving. */
export function ChannelMenu({ channel, label, face, children }: Props) {
  const starred = isStarred(channel.id);
  const joined = isJoined(channel);
  const direct = channel.kind === 'dm';
  const chosen = direct && levelOf(channel.id) === 'all' ? 'mentions' : levelOf(channel.id);
  const [enter, exit] = direct ? ['Keep in the sidebar', 'Hide from the sidebar'] : ['Join channel', 'Leave channel'];
  return (
    <Menu label={label} face={face}>
      <MenuItem icon={starred ? StarOff : Star} onClick={() => attempt(setStarred(channel, !starred))}>
        {starred ? 'Remove star' : 'Star'}
      </MenuItem>
      <div class="menu-choices" role="group" aria-label="Notify me of">
        <p aria-hidden>Notify me of</p>
        {(direct ? directLevels : channelLevels).map(({ level, icon: Icon, name }) => (
          <button
            key={level}
            type="button"
            role="menuitemradio"
            aria-checked={level === chosen}
            tabIndex={-1}
            class="menu-item"
            onClick={() => attempt(setLevel(channel, level))}
          >
            <Icon />
            {name}
            <Check class="tick" />
          </button>
        ))}
      </div>
      {children}
      <MenuItem icon={joined ? LogOut : LogIn} onClick={() => attempt(setJoined(channel, !joined))}>
        {joined ? exit : enter}
      </MenuItem>
    </Menu>
  );
}

/** The name of the open channel, which opens its menu. */
export function ChannelTitle({ channel }: { channel: Channel }) {
  const direct = channel.kind === 'dm';
  const manages = !direct && rightsIn(channel.id).manage;
  const exporting = direct ? 'Export conversation' : 'Export channel';
  return (
    <div class="channel-title">
      <h1>{channelName(channel)}</h1>
      <ChannelMenu channel={channel} label="Star, notifications and more" face={<ChevronDown />}>
        {manages && (
          <MenuItem icon={Workflow} onClick={() => navigate(automationsPath(channel.id))}>
            Automations
          </MenuItem>
        )}
        {(manages || direct) && (
          <MenuItem
            icon={Download}
            onClick={() => openDialog(<ExportDialog title={exporting} subject={{ channel_id: channel.id }} />)}
          >
            {exporting}
          </MenuItem>
        )}
      </ChannelMenu>
    </div>
  );
}

/** Offers to join the open channel, if one is not in it. */
export function JoinBar({ channel }: { channel: Channel }) {
  if (isJoined(channel) || channel.archived || channel.kind === 'dm') return null;
  return (
    <div class="join-bar">
      <p>You have not joined this channel. Join to keep it in your sidebar.</p>
      <button class="button primary" onClick={() => attempt(setJoined(channel, true))}>
        Join
      </button>
    </div>
  );
}
