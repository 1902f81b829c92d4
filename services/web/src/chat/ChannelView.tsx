import { FolderOpen, Hash, MessageSquareText, Pin, Search, Settings, Users, Workflow } from 'lucide-preact';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import { ChannelDialog } from '../admin/lazy';
import { api, isTransient } from '../api/client';
import type { Channel } from '../api/types';
import { ChannelAutomations } from '../automations/lazy';
import { agentOf } from '../direct/agents';
import { ConversationsBar } from '../direct/ConversationsBar';
import { Presence } from '../direct/Presence';
import { ChannelFiles } from '../files/lazy';
import { RetentionMark } from '../retention/notes';
import { address, automationsPath, channelPage, filesPath, navigate, openThreadId, threadPath } from '../router';
import { rightsIn } from '../state/access';
import { channelName, channels, loadThread, placeName, threads } from '../state/directory';
import { pinChanges } from '../state/pins';
import { Stored } from '../state/stored';
import { timelines } from '../state/stores';
import { narrow, touch, wide } from '../state/view';
import { ChannelIcon, GuestsLabel } from '../ui/Avatar';
import { Header, IconButton, Label, Rows, Screen } from '../ui/controls';
import { Dialog, openDialog } from '../ui/Dialog';
import { Empty, Paged, Pending, useLoad } from '../ui/load';
import { Menu, MenuItem } from '../ui/Menu';
import { ChannelTitle, JoinBar } from './ChannelMenu';
import { focusComposer } from './compose';
import { Conversation } from './Conversation';
import { DisabledNotice } from './DisabledNotice';
import { Forum } from './Forum';
import { mentionable } from './mentionCompleter';
import { MessageLink } from './MessageLink';
import { ThreadList } from './ThreadList';
import { ThreadPanel } from './ThreadPanel';

/** Under the key `channel`, the one that was open last. */
export const lastOpened = new Stored<string>('last');

/** A channel, and beside it or on a narrow screen instead of it the open thread. */
export function ChannelView({ channelId }: { channelId: string }) {
  const channel = channels.get(channelId);
  const threadId = openThreadId.value;

  useEffect(() => {
    if (channel) lastOpened.set('channel', channelId);
  }, [!channel]);

  useLayoutEffect(() => {
    const jumping = address.value.searchParams.has('at');
    const writing = !threadId && !channelPage.value && !touch.value && !jumping;
    if (channel?.main_thread_id && writing) focusComposer(channel.main_thread_id);
  }, [threadId, channelPage.value]);

  if (!channel) return <Unavailable threadId={threadId} />;
  if (channelPage.value === 'files') return <ChannelFiles channel={channel} />;
  if (channelPage.value === 'automations') return <ChannelAutomations channel={channel} />;
  return (
    <>
      {(wide.value || !threadId) && (
        <div class="pane">
          <ChannelHeader channel={channel} />
          <JoinBar channel={channel} />
          <DisabledNotice channel={channel} />
          {agentOf(channel) && <ConversationsBar channel={channel} />}
          {channel.main_thread_id ? (
            <Conversation
              channel={channel}
              threadId={channel.main_thread_id}
              prompt={`Message ${placeName(channelId)}`}
              intro={agentOf(channel) ? <AgentIntro channel={channel} /> : <Intro channel={channel} />}
            />
          ) : (
            <Forum channel={channel} />
          )}
        </div>
      )}
      {threadId && <ThreadPanel key={threadId} channel={channel} threadId={threadId} />}
    </>
  );
}

/** Stands for a channel that one cannot read. A thread in its address may have moved to one that one can. */
function Unavailable({ threadId }: { threadId?: string }) {
  const thread = threads.get(threadId);
  const loading = useLoad(async () => threadId && loadThread(threadId), [threadId]);
  const moved = thread && channels.get(thread.channel_id) && threadPath(thread);
  useEffect(() => {
    if (moved) navigate(moved + address.value.search, 'replace');
  }, [moved]);
  if (moved || (threadId && !loading.value && (!loading.error || isTransient(loading.error))))
    return (
      <Screen title="Thread">
        <Pending of={loading} />
      </Screen>
    );
  return (
    <Screen title="Channel not found">
      <Empty icon={Hash} title="This channel is not available">
        <p>It does not exist, or you have no access to it. Ask whoever sent you here, or choose another channel.</p>
      </Empty>
    </Screen>
  );
}

function ChannelHeader({ channel }: { channel: Channel }) {
  const threadList = (
    <Dialog title="Threads" look="wide">
      <ThreadList channel={channel} />
    </Dialog>
  );
  const manages = rightsIn(channel.id).manage;
  const agent = agentOf(channel);
  const tools = [
    channel.kind !== 'forum' &&
      !agent && { icon: MessageSquareText, label: 'Threads', onClick: () => openDialog(threadList) },
    { icon: FolderOpen, label: 'Files', onClick: () => navigate(filesPath(channel.id)) },
    { icon: Pin, label: 'Pinned messages', onClick: () => openDialog(<Pins channelId={channel.id} />) },
    channel.kind !== 'dm' &&
      manages && { icon: Workflow, label: 'Automations', onClick: () => navigate(automationsPath(channel.id)) },
    channel.kind !== 'dm' && {
      icon: manages ? Settings : Users,
      label: manages ? 'Channel settings' : 'Who can see this',
      onClick: () => openDialog(<ChannelDialog channelId={channel.id} />),
    },
  ].filter((tool) => tool !== false);
  return (
    <Header>
      <ChannelIcon channel={channel} />
      <ChannelTitle channel={channel} />
      <GuestsLabel channel={channel} />
      <Presence agent={agent} />
      {channel.archived && <Label>Archived</Label>}
      <RetentionMark channel={channel} />
      <p class="topic">{channel.topic}</p>
      <IconButton icon={Search} label="Search this channel" onClick={() => navigate(`/search?channel=${channel.id}`)} />
      {narrow.value ? (
        <Menu label="More in this channel">
          {tools.map(({ label, ...tool }) => (
            <MenuItem key={label} {...tool}>
              {label}
            </MenuItem>
          ))}
        </Menu>
      ) : (
        tools.map((tool) => <IconButton key={tool.label} {...tool} />)
      )}
    </Header>
  );
}

function Intro({ channel }: { channel: Channel }) {
  const { post, trigger } = rightsIn(channel.id);
  // Agents come first among those who can be mentioned.
  const first = useLoad(async () => (post && trigger ? mentionable(channel.id, '', 1) : []), [post && trigger]);
  const agent = first.value?.find(({ kind }) => kind === 'agent');
  return (
    <div class="intro">
      <span class="emblem">
        <ChannelIcon channel={channel} />
      </span>
      <h2>{channelName(channel)}</h2>
      <p>
        {channel.kind === 'dm'
          ? 'Only the people in this conversation can read it.'
          : 'This is the start of the channel.'}{' '}
        {post &&
          (agent ? (
            <>
              Mention <span class="mention agent">@{agent.handle}</span> to put it to work.
            </>
          ) : (
            'Write a message, or drop a file here.'
          ))}
      </p>
    </div>
  );
}

const AgentIntro = ({ channel }: { channel: Channel }) => (
  <div class="intro">
    <span class="emblem">
      <ChannelIcon channel={channel} />
    </span>
    <h2>{channelName(channel)}</h2>
    <p>
      Every message here is for this agent, with no mention. It can look into the channels that you both read. Nobody
      else sees this conversation, except whoever runs the agent.
    </p>
  </div>
);

function Pins({ channelId: channel_id }: { channelId: string }) {
  return (
    <Dialog title="Pinned messages" look="wide">
      <Paged
        list={(query) => api.GET('/channels/{channel_id}/pins', { params: { path: { channel_id }, query } })}
        refresh={[pinChanges.get(channel_id), timelines.resets.value]}
      >
        {(pins) => (
          <Rows empty="Nothing is pinned. Whoever manages the channel can pin a message from its menu.">
            {pins.map((message) => (
              <MessageLink key={message.id} message={message} />
            ))}
          </Rows>
        )}
      </Paged>
    </Dialog>
  );
}
