import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { v7 } from 'uuid';
import { api, ApiError, backOff, base, call, explain, inBackground, isTransient } from '../api/client';
import type { StoredFile, UploadState } from '../api/types';
import { putFile } from './files';
import type { Recording } from './recordings';
import { readSound } from './sounds';
import { Stored } from './stored';
import { Table } from './table';

/** Where a file is going, and who takes it once it has arrived. */
export interface Destination {
  /** Names the composer that shows it. */
  key: string;
  channelId: string;
  attach: (fileId: string) => void;
}

/** A file on its way to the server. */
export interface Upload {
  id: string;
  file: File;
  destination: Destination;
  phase: 'reading' | 'sending' | 'paused' | 'refused';
  sentBytes: number;
  refusal?: string;
  cancel: () => void;
}

const hashChunkBytes = 1 << 20;

export const uploads = new Table<Upload>();

export const uploadsTo = (key: string) => uploads.values().filter((upload) => upload.destination.key === key);

/** The ids of unfinished uploads by their content, so that choosing the file again after a reload goes on with it. */
const unfinished = new Stored<string>('upload');

/** Hashes in script, because `crypto.subtle` cannot stream and is missing on plain http. */
async function digest(blob: Blob, signal: AbortSignal): Promise<Uint8Array> {
  const hash = sha256.create();
  for (let at = 0; at < blob.size; at += hashChunkBytes) {
    signal.throwIfAborted();
    hash.update(new Uint8Array(await blob.slice(at, at + hashChunkBytes).arrayBuffer()));
  }
  return hash.digest();
}

/** Uses XMLHttpRequest, because fetch does not report the progress of a request body. */
async function putPart(url: string, part: Blob, signal: AbortSignal, progress: (bytes: number) => void): Promise<void> {
  const checksum = btoa(String.fromCharCode(...(await digest(part, signal))));
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  request.open('PUT', url);
  request.responseType = 'json';
  request.setRequestHeader('Content-Type', 'application/octet-stream');
  request.setRequestHeader('Content-Digest', `sha-256=:${checksum}:`);
  request.upload.onprogress = (event) => progress(event.loaded);
  signal.onabort = () => request.abort();
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(part);
  });
  if (request.status !== 200) throw new ApiError(request.status, request.response);
}

type Session = Pick<UploadState, 'file_id' | 'part_size_bytes' | 'completed_parts'>;

async function openSession({ id, file, destination }: Upload, hash: string, key: string): Promise<Session> {
  const file_id = unfinished.get(key);
  if (file_id) {
    try {
      return await call(api.GET('/uploads/{file_id}', { params: { path: { file_id } } }));
    } catch (error) {
      if (isTransient(error)) throw error;
    }
  }
  const params = { path: { channel_id: destination.channelId }, header: { 'Idempotency-Key': id } };
  const body = { name: file.name, size_bytes: file.size, sha256: hash };
  const session = await call(api.POST('/channels/{channel_id}/uploads', { params, body }));
  unfinished.set(key, session.file_id);
  return { ...session, completed_parts: [] };
}

async function transfer(
  upload: Upload,
  signal: AbortSignal,
  show: (change: Partial<Upload>) => void,
): Promise<StoredFile> {
  const { file } = upload;
  const hash = bytesToHex(await digest(file, signal));
  const key = `${upload.destination.channelId}.${hash}.${file.name}`;
  for (let failures = 0; ; failures++) {
    try {
      signal.throwIfAborted();
      const { file_id, part_size_bytes: size, completed_parts } = await openSession(upload, hash, key);
      for (let number = 1, at = 0; at < file.size; number++, at += size) {
        if (completed_parts.some((part) => part.part_number === number)) continue;
        const progress = (bytes: number) => show({ phase: 'sending', sentBytes: at + bytes });
        await putPart(`${base}/uploads/${file_id}/parts/${number}`, file.slice(at, at + size), signal, progress);
        failures = 0;
      }
      const stored = await call(
        api.POST('/uploads/{file_id}/complete', { params: { path: { file_id } }, body: { parts: [] } }),
      );
      unfinished.delete(key);
      return stored;
    } catch (error) {
      if (signal.aborted || !isTransient(error)) {
        abandon(key);
        throw error;
      }
      show({ phase: 'paused' });
      await backOff(failures);
    }
  }
}

function abandon(key: string): void {
  const file_id = unfinished.get(key);
  unfinished.delete(key);
  if (file_id) inBackground(call(api.DELETE('/uploads/{file_id}', { params: { path: { file_id } } })));
}

/** Sends a file in parts. After a lost connection it goes on with the parts that are missing. */
export async function startUpload(file: File, destination: Destination): Promise<void> {
  const id = v7();
  const abort = new AbortController();
  const cancel = () => {
    abort.abort();
    uploads.set(id, undefined);
  };
  const upload: Upload = { id, file, destination, phase: 'reading', sentBytes: 0, cancel };
  const show = (change: Partial<Upload>) => uploads.update(id, (held) => ({ ...held, ...change }));
  uploads.set(id, upload);
  try {
    const stored = await transfer(upload, abort.signal, show);
    putFile(stored);
    if (!abort.signal.aborted) destination.attach(stored.id);
    uploads.set(id, undefined);
  } catch (error) {
    const unreadable = error instanceof DOMException;
    show({
      phase: 'refused',
      refusal: unreadable ? 'This cannot be read. If it is a folder, zip it first.' : explain(error),
    });
  }
}

/** Is enough for the longest recording on a poor connection, and ends a request that hangs on a dead one. */
const recordingTimeoutMs = 300_000;

/** Sends a recording in one request, and returns the id of its file. Every attempt of every tab gets the same file. */
export async function uploadRecording(recording: Recording): Promise<string> {
  const sound = await readSound(recording);
  const stored = await call(
    api.POST('/channels/{channel_id}/files', {
      params: {
        path: { channel_id: recording.channelId },
        query: { name: sound.name },
        header: { 'Idempotency-Key': recording.id },
      },
      headers: { 'Content-Type': 'application/octet-stream' },
      body: '',
      bodySerializer: () => sound,
      signal: AbortSignal.timeout(recordingTimeoutMs),
    }),
  );
  // A repeated request gets the first answer, whose state may be long past. So only the id is taken from it.
  return stored.id;
}
