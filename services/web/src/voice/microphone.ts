/**
 * AAC comes first because every browser plays it, and some versions of Safari cannot play the WebM that they record.
 * Chromium on Linux and Firefox cannot record it, and take Opus.
 */
const formats = ['audio/mp4;codecs=mp4a.40.2', 'audio/webm;codecs=opus', 'audio/ogg;codecs=opus', 'audio/mp4'];

/** Enough for speech in either codec, and a third of what browsers take by default. */
const audioBitsPerSecond = 48_000;

const pieceMs = 1000;

const refusals: Partial<Record<string, string>> = {
  NotAllowedError: 'Bothy may not use the microphone. Allow it in the settings of the browser for this site.',
  NotFoundError: 'No microphone was found. Connect one and try again.',
};

/** Asks for the microphone. What it throws has a message for the person. */
export async function openMicrophone(): Promise<MediaRecorder> {
  if (!isSecureContext)
    throw new Error('Browsers allow the microphone only under https and on localhost. You can attach an audio file.');
  const mimeType = 'MediaRecorder' in window && formats.find((format) => MediaRecorder.isTypeSupported(format));
  if (!mimeType) throw new Error('This browser cannot record. You can attach an audio file.');
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } });
    return new MediaRecorder(stream, { mimeType, audioBitsPerSecond });
  } catch (error) {
    const refusal = error instanceof DOMException ? refusals[error.name] : undefined;
    throw new Error(refusal ?? 'The microphone could not be started. Another program may be using it.', {
      cause: error,
    });
  }
}

/** Ends a recording, and gives the microphone back. */
export function closeMicrophone(recorder: MediaRecorder): void {
  recorder.stop();
  for (const track of recorder.stream.getTracks()) track.stop();
}

/** Records until the microphone is closed or unplugged, and yields a piece each second with the length so far. */
export async function* record(recorder: MediaRecorder, maxMs: number) {
  if (!recorder.stream.active) return;
  const startedAt = performance.now();
  const pieces = new ReadableStream<{ sound: Blob; durationMs: number }>({
    start(queue) {
      recorder.ondataavailable = ({ data: sound, timeStamp }) => {
        if (sound.size) queue.enqueue({ sound, durationMs: Math.min(Math.ceil(timeStamp - startedAt), maxMs) });
      };
      recorder.onstop = () => queue.close();
    },
  }).getReader();
  recorder.start(pieceMs);
  const limit = setTimeout(closeMicrophone, maxMs, recorder);
  // A phone that locks its screen may take the microphone away. Recording works without this, so it may be refused.
  const awake = 'wakeLock' in navigator ? navigator.wakeLock.request().catch(() => undefined) : undefined;
  try {
    for (let piece; (piece = (await pieces.read()).value);) yield piece;
  } finally {
    clearTimeout(limit);
    void awake?.then((lock) => lock?.release());
    closeMicrophone(recorder);
  }
}
