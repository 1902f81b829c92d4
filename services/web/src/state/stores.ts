// The stores of this page, each made once and given what it depends on.
import { api, backOff, signedOut } from '../api/client';
import { live } from '../api/gateway';
import { toast } from '../ui/actions';
import { channels, loadThread, me, putThread, threads } from './directory';
import { createDrafts } from './drafts';
import { createMessages } from './messages';
import { createOutbox } from './outbox';
import { Stored } from './stored';
import { joinTabs } from './tabs';
import { createTimelines } from './timeline';
import { createUnread } from './unread';

const myId = () => me().id;

export const messages = createMessages({ api, myId });

export const timelines = createTimelines({ api, messages, putThread });

export const unread = createUnread({ api, signedOut, myId, channels, loadThread, loadMessage: messages.load });

export const outbox = createOutbox({ api, backOff, signedOut, storage: new Stored('outbox'), timelines, toast });

export const drafts = createDrafts({
  api,
  backOff,
  signedOut,
  myId,
  live,
  tabs: joinTabs(),
  storage: new Stored('draft'),
  newestSeq,
});

function newestSeq(threadId: string): number | undefined {
  // A message in the outbox has no number yet.
  if (!live.peek() || outbox.entries.peek().some((entry) => entry.threadId === threadId)) return undefined;
  return (unread.states.peek(threadId) ?? threads.peek(threadId))?.last_seq;
}
