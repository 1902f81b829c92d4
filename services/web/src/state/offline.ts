// Starts the keeping of the offline copy in this page, and shows the copy.
import { batch } from '@preact/signals';
import { clear, createStore, get, update } from 'idb-keyval';
import { api, inBackground, offlineSince, signedOut } from '../api/client';
import { live } from '../api/gateway';
import { myId } from './directory';
import { createOfflineCopy, type CopyRecord } from './offlineCopy';
import { withoutExpired } from './offlineExpiry';
import { captureView, showView, type OfflineView } from './offlineView';
import { loadRecent, noteOpen } from './recent';
import { drafts } from './stores';
import { visibleThreads } from './view';
import { pageVersion } from './worker';

/** A browser has one login, and so one copy. A start without a connection could not know whose database to open. */
const store = createStore('bothy.offline', 'copy');

export const offlineCopy = createOfflineCopy<OfflineView>({
  api,
  live,
  disk: {
    read: async () => get('record', store),
    update: async (change) => update<CopyRecord<OfflineView> | undefined>('record', change, store),
    clear: async () => clear(store),
  },
  client: pageVersion ?? 'development',
  capture: captureView,
  prune: withoutExpired,
  complete: (): void => inBackground(loadRecent(offlineCopy.changed)),
});

/** Sees to it that the copy follows this page. */
export function keepOfflineCopy(): void {
  visibleThreads.subscribe((threadIds) => {
    if (signedOut.peek()) return;
    noteOpen(threadIds);
    offlineCopy.changed();
  });
  // A draft that has been sent must not come back, however soon the page is closed.
  drafts.saved.subscribe(offlineCopy.save);
  live.subscribe((isLive) => isLive && offlineCopy.heard());
  // A phone may end a hidden page without any further event.
  document.addEventListener('visibilitychange', () => document.hidden && live.peek() && offlineCopy.heard());
}

let shownUntil = Infinity;

/** Shows the copy, unless a snapshot has come meanwhile. It returns whether the page has a state by now. */
export async function showOfflineCopy(): Promise<boolean> {
  const copy = await offlineCopy.read();
  if (copy && !myId.peek() && !signedOut.peek()) {
    shownUntil = copy.expiresAt;
    batch(() => {
      offlineSince.value = copy.asOf;
      showView(copy.view);
    });
  }
  return !!myId.peek() && !signedOut.peek();
}

/** Whether the page shows a copy that has expired since the start. */
export const showsExpiredCopy = () => !!offlineSince.peek() && shownUntil <= Date.now();
