import { batch, signal } from '@preact/signals';
import { api, ApiError, backOff, call, endWaits, inBackground, offlineSince, signedOut } from '../api/client';
import { follow, type Cursor } from '../api/gateway';
import type { Principal } from '../api/types';
import { readEndedRuns } from './attention';
import { me, myId } from './directory';
import { applyEvent } from './events';
import { startNotifications } from './notifications';
import { keepOfflineCopy, offlineCopy, showOfflineCopy, showsExpiredCopy } from './offline';
import { followSignOut } from './signOut';
import { completeSnapshot, fetchSnapshot, showSnapshot } from './snapshot';
import { Stored } from './stored';
import { unread } from './stores';
import { deviceZone, followDeviceZone } from './timeZone';
import { resumeUnsent } from './unsent';

/** A socket that lasted this long starts the waits between attempts from the shortest again. */
const steadyAfterMs = 10_000;

/** How long the start waits for the server before it shows the offline copy. */
const patienceMs = 3000;

/** True once there is a state to show. */
export const started = signal(false);

/** Why the last attempt to reach the server failed. */
export const connectionError = signal<unknown>();

/** Loads the state and keeps it current for as long as the login holds. */
export async function runSession(): Promise<void> {
  followSignOut();
  signedOut.subscribe((ended) => ended && void offlineCopy.forget(myId.peek()));
  setTimeout(() => void startOffline(), patienceMs);
  let cursor: Cursor | undefined;
  for (let failures = 0; !signedOut.value; failures++) {
    try {
      if (cursor) {
        await offlineCopy.checkMissed(cursor);
        // A browser does not tell why a socket was refused, so a plain request finds out whether the login holds.
        await insistOnPerson(await call(api.GET('/me')));
      }
      cursor ??= await loadAfresh();
      await startOnce();
      connectionError.value = undefined;
      const openedAt = Date.now();
      const ending = await follow(cursor, (event) => offlineCopy.apply(event, applyEvent));
      if (ending === 'revoked') signedOut.value = true;
      if (ending === 'resync') cursor = undefined;
      if (Date.now() - openedAt > steadyAfterMs) failures = 0;
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      await startOffline();
      connectionError.value = error;
    }
    await backOff(failures);
  }
}

/** Replaces all that is held, also an offline copy, and returns where to follow the log from. */
async function loadAfresh(): Promise<Cursor> {
  const snapshot = await fetchSnapshot();
  await insistOnPerson(snapshot.me);
  const wasOffline = !!offlineSince.peek();
  batch(() => {
    offlineSince.value = undefined;
    showSnapshot(snapshot, true);
  });
  offlineCopy.begin(snapshot);
  if (wasOffline) endWaits();
  await completeSnapshot(snapshot, true);
  const cursor = { seq: snapshot.head_seq, epoch: snapshot.sync_epoch };
  offlineCopy.follow(cursor);
  return cursor;
}

/** Throws unless the browser still has a login of the person whom this page shows. */
async function insistOnPerson({ id }: Principal): Promise<void> {
  if (myId.peek() && myId.peek() !== id) await giveWay();
  if (signedOut.peek()) throw new ApiError(401);
}

/** Makes room for another person. The closing page must not save its drafts with their cookie. */
async function giveWay(): Promise<void> {
  signedOut.value = true;
  await offlineCopy.forget(myId.peek());
  location.reload();
}

/** Starts with the offline copy, if there is one and the server has not answered. */
async function startOffline(): Promise<void> {
  if (showsExpiredCopy()) location.reload();
  // Reading removes what has expired, also while a page stays open without a connection.
  else if (started.peek()) void offlineCopy.read();
  else if (await showOfflineCopy()) await startOnce();
}

let starting: Promise<unknown> | undefined;

const startOnce = () => (starting ??= start().then(() => (started.value = true)));

/** Takes up what earlier pages left, and sees to it that this one leaves nothing unsaved. */
async function start(): Promise<void> {
  followOtherTabs();
  followZone();
  addEventListener('focus', followZone);
  unread.resume(!!offlineSince.peek());
  keepOfflineCopy();
  readEndedRuns();
  startNotifications();
  // A phone may end a hidden page without any further event.
  document.addEventListener('visibilitychange', () => document.hidden && unread.report());
  addEventListener('pagehide', unread.report);
  await resumeUnsent();
}

const followZone = () => inBackground(followDeviceZone(api, me(), deviceZone(), new Stored('device')));

/** Tabs share one cookie. When someone else signs in, a tab that still shows the person before would act as them. */
function followOtherTabs(): void {
  const tabs = new BroadcastChannel('signed-in');
  tabs.onmessage = ({ data }) => {
    if (data !== myId.value) void giveWay();
    else if (signedOut.value) location.reload();
  };
  tabs.postMessage(myId.value);
}
