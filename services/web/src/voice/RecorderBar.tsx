import { Info, Trash2, X } from 'lucide-preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { focusComposer } from '../chat/compose';
import { AudioPlayer } from '../files/AudioPlayer';
import type { Recording } from '../state/recordings';
import { readSound } from '../state/sounds';
import { recordings } from '../state/stores';
import { touch } from '../state/view';
import { IconButton } from '../ui/controls';
import { confirmThen } from '../ui/Dialog';
import { formatTimer } from '../ui/format';
import { Spinner, useLoad, useNow } from '../ui/load';
import { maxVoiceMs, recorderIn, stopRecording, type Recorder } from './recorder';

/** The recording of a composer: while it is made, and afterwards until it is sent. Its bin is at the far end from Send. */
export function RecorderBar({ threadId }: { threadId: string }) {
  const active = recorderIn(threadId);
  const waiting = recordings.waitingIn(threadId);
  // The button that had the focus goes away. On a touch screen the composer would bring up the keyboard.
  const refocus = () => !touch.value && focusComposer(threadId);

  const discard = (id: string) =>
    confirmThen('Discard the recording?', 'It has not been sent, and is gone for good.', 'Discard', () => {
      recordings.discard(id);
      // The composer cannot take the focus until the dialog has closed.
      setTimeout(refocus);
      return Promise.resolve();
    });

  async function cancel() {
    await stopRecording();
    if (active?.phase === 'recording') discard(active.id);
    else refocus();
  }

  return (
    <>
      {active && (
        <div class="recorder">
          {active.phase === 'recording' && (
            <IconButton icon={Trash2} label="Discard recording" onClick={() => void cancel()} />
          )}
          <Status recorder={active} />
          {active.phase !== 'recording' && (
            <IconButton
              icon={X}
              label={active.phase === 'asking' ? 'Cancel' : 'Dismiss'}
              onClick={() => void cancel()}
            />
          )}
        </div>
      )}
      {waiting && active?.phase !== 'recording' && (
        <div class="recorder">
          <IconButton icon={Trash2} label="Discard recording" onClick={() => discard(waiting.id)} />
          <UnsentRecording key={waiting.id} recording={waiting} />
        </div>
      )}
      {waiting && waiting.durationMs >= maxVoiceMs.value && (
        <p class="note" role="status">
          <Info /> The recording ended at the limit of {formatTimer(maxVoiceMs.value / 1000)}.
        </p>
      )}
    </>
  );
}

function Status({ recorder }: { recorder: Recorder }) {
  useNow(250);
  switch (recorder.phase) {
    case 'asking':
      return (
        <p role="status">
          <Spinner /> Waiting for the microphone
        </p>
      );
    case 'failed':
      return (
        <p key="problem" class="bad" role="alert">
          {recorder.problem}
        </p>
      );
    case 'recording':
      return (
        <p role="status">
          <span class="on-air" />
          Recording{' '}
          <span class="timer" role="timer" aria-live="off">
            {formatTimer(Math.min(Date.now() - recorder.startedAt, recorder.maxMs) / 1000)} /{' '}
            {formatTimer(recorder.maxMs / 1000)}
          </span>
        </p>
      );
  }
}

/** Plays a recording from the browser's storage. With `savable` it can also be downloaded. */
export function UnsentRecording({ recording, savable }: { recording: Recording; savable?: boolean }) {
  const { value: sound, error } = useLoad(() => readSound(recording), [recording.id]);
  const [failed, setFailed] = useState(false);
  const url = useMemo(() => sound && URL.createObjectURL(sound), [sound]);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return (
    <>
      {error || failed ? (
        <p class="file-foot">This browser cannot play the recording.</p>
      ) : url ? (
        <AudioPlayer
          src={url}
          label="Your recording"
          durationMs={recording.durationMs}
          onError={() => setFailed(true)}
        />
      ) : (
        <div class="player" />
      )}
      {savable && sound && (
        <p class="file-foot transcript">
          <a class="link" href={url} download={sound.name}>
            Save the recording
          </a>
        </p>
      )}
    </>
  );
}
