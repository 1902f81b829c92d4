import { useState } from 'preact/hooks';
import { explain } from '../api/client';
import type { StoredFile } from '../api/types';
import { useLoad } from '../ui/load';
import { useSeen } from '../ui/useSeen';
import { AudioPlayer } from './AudioPlayer';
import { contentUrl, fetchStart } from './content';
import { FileLink } from './FileFace';
import { usePlayback } from './playback';

export function AudioFile({ file }: { file: StoredFile }) {
  const [failed, setFailed] = useState(false);
  if (failed) return <Unplayable file={file} onRetry={() => setFailed(false)} />;
  return (
    <div class="file-card media">
      <FileLink file={file} />
      <AudioPlayer
        src={contentUrl(file)}
        label={file.original_name}
        durationMs={file.duration_ms}
        onError={() => setFailed(true)}
      />
    </div>
  );
}

export function VideoFile({ file }: { file: StoredFile }) {
  const [failed, setFailed] = useState(false);
  if (failed) return <Unplayable file={file} onRetry={() => setFailed(false)} />;
  return <VideoPlayer file={file} onError={() => setFailed(true)} />;
}

function VideoPlayer({ file, onError }: { file: StoredFile; onError: () => void }) {
  const [card, seen] = useSeen<HTMLDivElement>();
  const video = usePlayback<HTMLVideoElement>(contentUrl(file));
  return (
    <div class="file-card media" ref={card}>
      <FileLink file={file} />
      <video
        ref={video}
        controls
        playsInline
        preload="metadata"
        src={seen ? contentUrl(file) : undefined}
        aria-label={file.original_name}
        onError={onError}
        // A browser that knows only the codec of the sound plays that, and reports no error.
        onLoadedData={({ currentTarget }) => !currentTarget.videoWidth && onError()}
      />
    </div>
  );
}

/** Stands in for a player that has failed. Its error does not tell a format from a request, so this asks again. */
export function Unplayable({ file, onRetry }: { file: StoredFile; onRetry: () => void }) {
  const { error } = useLoad(() => fetchStart(file, 1), []);
  return (
    <div class="file-card media">
      <FileLink file={file} />
      <p class="file-foot" role="status">
        {error ? explain(error) : 'This browser cannot play it. Download it to play it in another program.'}{' '}
        <button class="link" onClick={onRetry}>
          Try again
        </button>
      </p>
    </div>
  );
}
