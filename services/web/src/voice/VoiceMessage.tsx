import { useState } from 'preact/hooks';
import type { StoredFile } from '../api/types';
import { AudioPlayer } from '../files/AudioPlayer';
import { contentUrl } from '../files/content';
import { FileLink } from '../files/FileFace';
import { Unplayable } from '../files/MediaFile';
import type { PlayFailure } from '../files/playback';
import { Spinner } from '../ui/load';

/** A longer transcript is shown in full only on request. */
const foldAtChars = 400;

/** The player of a voice message, and its transcript. */
export function VoiceMessage({ file }: { file: StoredFile }) {
  const [failure, setFailure] = useState<PlayFailure>();
  return (
    <div class="voice file-card">
      {file.lost ? (
        <FileLink file={file} />
      ) : failure ? (
        <Unplayable file={file} failure={failure} onRetry={() => setFailure(undefined)} />
      ) : (
        <AudioPlayer src={contentUrl(file)} label="Voice message" durationMs={file.duration_ms} onError={setFailure} />
      )}
      {file.transcript && (
        <p class="file-foot transcript">
          <Transcript {...file.transcript} />
        </p>
      )}
    </div>
  );
}

function Transcript({ status, text = '' }: NonNullable<StoredFile['transcript']>) {
  const [unfolded, setUnfolded] = useState(false);
  if (status === 'pending')
    return (
      <>
        <Spinner /> Writing the transcript
      </>
    );
  if (status === 'failed') return <>No transcript could be made.</>;
  if (!text.trim()) return <>No speech was heard.</>;
  const long = text.length > foldAtChars;
  return (
    <>
      <span class="unseen">Transcript: </span>
      <q dir="auto">{long && !unfolded ? `${Array.from(text).slice(0, foldAtChars).join('')}…` : text}</q>
      {long && (
        <button class="link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? 'Show less' : 'Show the whole transcript'}
        </button>
      )}
    </>
  );
}
