// The stores of this page, each made once and given what it depends on.
import { api, backOff, signedOut } from '../api/client';
import { toast } from '../ui/actions';
import { channels, loadThread, me, putThread } from './directory';
import { createDrafts } from './drafts';
import { createMessages } from './messages';
import { createOutbox } from './outbox';
import { Stored } from './stored';
import { createTimelines } from './timeline';
import { createUnread } from './unread';

const myId = () => me().id;

export const messages = createMessages({ api, myId });

export const timelines = createTimelines({ api, messages, putThread });

export const unread = createUnread({ api, myId, channels, loadThread, loadMessage: messages.load });

export const outbox = createOutbox({ api, backOff, signedOut, storage: new Stored('outbox'), timelines, toast });

export const drafts = createDrafts({ api, backOff, signedOut, storage: new Stored('draft') });
