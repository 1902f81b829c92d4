// The requests that take one file to the server. Every attempt asks which parts the server has, and sends the others.
// A connection can stay open and carry nothing, which no error tells. So a request that makes no progress for a while
// counts as lost. Progress is reported when bytes enter the network's buffers, and on a slow line it can take long
// for those to drain, so the time that is allowed doubles with each silence.
import { v7 } from 'uuid';
import { ApiError, call, isTransient, type Api } from '../api/client';
import type { putPart } from '../api/putPart';
import type { StoredFile } from '../api/types';
import type * as Hashing from './sha256';
import type { Upload } from './uploads';

/** How long a request may at first go without progress. */
export const silenceMs = 15_000;

const maxSilenceMs = 120_000;
const hashChunkBytes = 1 << 20;

export interface TransferDependencies {
  api: Api;
  backOff: (failures: number) => Promise<void>;
  putPart: typeof putPart;
}

/** One file, and how its transfer reports to the store. */
interface Job {
  file: Blob;
  signal: AbortSignal;
  current: () => Upload;
  /** Changes only what this page shows. */
  show: (change: Partial<Upload>) => void;
  /** Also stores the change, and aborts `signal` if another tab has taken the upload. */
  save: (change: Partial<Upload>) => Promise<void>;
}

let hashing: typeof Hashing | undefined;

/** Loads the code that hashes, which no first screen needs. */
export const loadHashing = async () => (hashing ??= await import('./sha256'));

/** Hashes in script, because `crypto.subtle` cannot stream and is missing on plain http. */
async function digest(blob: Blob, signal: AbortSignal): Promise<Uint8Array> {
  const hash = (await loadHashing()).sha256.create();
  for (let at = 0; at < blob.size; at += hashChunkBytes) {
    signal.throwIfAborted();
    hash.update(new Uint8Array(await blob.slice(at, at + hashChunkBytes).arrayBuffer()));
  }
  return hash.digest();
}

/** The SHA-256 of a whole file, as the server wants it announced. */
export const hashOf = async (file: Blob, signal: AbortSignal) =>
  (await loadHashing()).bytesToHex(await digest(file, signal));

/** The change with which an upload starts from its first byte, in a new session. */
export const newSession = () => ({ sessionKey: v7(), sessionId: undefined, sentBytes: 0 });

/** Makes the function that sends a file, and that repeats what fails until the server has it or refuses it. */
export function createTransfer({ api, backOff, putPart }: TransferDependencies) {
  let lastPart: Promise<unknown> = Promise.resolve();

  /** The parts of all files take turns. A browser has few connections to a host, and messages need them too. */
  function inTurn(send: () => Promise<void>): Promise<void> {
    const sent = lastPart.then(send);
    lastPart = Promise.allSettled([sent]);
    return sent;
  }

  return async function transfer({ file, signal, current, show, save }: Job, hash: string): Promise<StoredFile> {
    let allowedMs = silenceMs;
    let failures = 0;

    function unlessSilent<T>(request: (silent: AbortSignal, heard: () => void) => Promise<T>): Promise<T> {
      signal.throwIfAborted();
      const silence = new AbortController();
      let timer: ReturnType<typeof setTimeout> | undefined;
      return new Promise<T>((resolve, reject) => {
        const giveUp = () => {
          allowedMs = Math.min(2 * allowedMs, maxSilenceMs);
          reject(new ApiError(0));
          silence.abort();
        };
        const heard = () => {
          clearTimeout(timer);
          timer = setTimeout(giveUp, allowedMs);
        };
        heard();
        request(silence.signal, heard).then(resolve, reject);
      }).finally(() => clearTimeout(timer));
    }

    async function openSession() {
      const { sessionId, sessionKey, channelId, name } = current();
      if (sessionId) {
        const params = { path: { file_id: sessionId } };
        return unlessSilent((signal) => call(api.GET('/uploads/{file_id}', { params, signal })));
      }
      const params = { path: { channel_id: channelId }, header: { 'Idempotency-Key': sessionKey } };
      const body = { name, size_bytes: file.size, sha256: hash };
      const session = await unlessSilent((signal) =>
        call(api.POST('/channels/{channel_id}/uploads', { params, body, signal })),
      );
      await save({ sessionId: session.file_id, phase: 'sending' });
      return { ...session, completed_parts: [] };
    }

    async function sendPart(fileId: string, number: number, start: number, bytes: Blob): Promise<void> {
      const checksum = btoa(String.fromCharCode(...(await digest(bytes, signal))));
      await inTurn(() =>
        unlessSilent((silent, heard) =>
          putPart({ fileId, number, bytes, checksum }, AbortSignal.any([signal, silent]), (sent) => {
            heard();
            show({ phase: 'sending', sentBytes: start + sent });
          }),
        ),
      );
      failures = 0;
      await save({ phase: 'sending', sentBytes: start + bytes.size });
    }

    async function attempt(): Promise<StoredFile> {
      const { file_id, part_size_bytes: size, completed_parts } = await openSession();
      const confirmed = new Set(completed_parts.map((part) => part.part_number));
      for (let number = 1, start = 0; start < file.size; number++, start += size)
        if (!confirmed.has(number)) await sendPart(file_id, number, start, file.slice(start, start + size));
      const params = { path: { file_id } };
      return unlessSilent((signal) =>
        call(api.POST('/uploads/{file_id}/complete', { params, body: { parts: [] }, signal })),
      );
    }

    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        signal.throwIfAborted();
        const expired = !!current().sessionId && error instanceof ApiError && [404, 410].includes(error.status);
        if (!expired && !isTransient(error)) throw error;
        await save(expired ? newSession() : { phase: 'paused' });
        await backOff(failures++);
      }
    }
  };
}
