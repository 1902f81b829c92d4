import { CircleAlert, FileText, Paperclip, X } from 'lucide-preact';
import { useRef } from 'preact/hooks';
import { FileFace, FileName } from '../files/FileFace';
import { findFile } from '../state/files';
import { startUpload, type Destination, type Upload } from '../state/uploads';
import { IconButton } from '../ui/controls';
import { classes, formatBytes } from '../ui/format';

export function uploadAll(chosen: File[], destination: Destination): void {
  for (const file of chosen) void startUpload(file, destination);
}

export function AttachButton({ destination }: { destination: Destination }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          uploadAll([...(currentTarget.files ?? [])], destination);
          currentTarget.value = '';
        }}
      />
    </>
  );
}

/** The files of a message that is being written: those that have arrived, then those on their way. */
export function Tray({
  uploads,
  fileIds,
  onRemove,
}: {
  uploads: Upload[];
  fileIds: string[];
  onRemove: (fileId: string) => void;
}) {
  if (!uploads.length && !fileIds.length) return null;
  return (
    <ul class="tray" aria-label="Files to send">
      {fileIds.map((id) => (
        <Arrived key={id} fileId={id} onRemove={() => onRemove(id)} />
      ))}
      {uploads.map((upload) => (
        <OnItsWay key={upload.id} upload={upload} />
      ))}
    </ul>
  );
}

function Arrived({ fileId, onRemove }: { fileId: string; onRemove: () => void }) {
  const found = findFile(fileId);
  const file = typeof found === 'string' ? undefined : found;
  return (
    <li class="file">
      {file ? (
        <FileFace file={file} />
      ) : (
        <span class="file-text muted">{found === 'unavailable' ? 'This file is not available' : 'Loading'}</span>
      )}
      <IconButton icon={X} label={`Remove ${file?.original_name ?? 'file'}`} onClick={onRemove} />
    </li>
  );
}

function OnItsWay({ upload: { file, phase, sentBytes, refusal, cancel } }: { upload: Upload }) {
  const status = {
    reading: 'Preparing',
    sending: `${formatBytes(sentBytes)} of ${formatBytes(file.size)}`,
    paused: 'Paused. It resumes by itself.',
    refused: refusal,
  }[phase];
  return (
    <li class="file">
      <span class={classes('file-icon', refusal && 'bad')}>{refusal ? <CircleAlert /> : <FileText />}</span>
      <span class="file-text">
        <FileName name={file.name} />
        <small class={refusal && 'bad'} role={refusal ? 'alert' : undefined}>
          {status}
        </small>
        {!refusal && <progress aria-label={`Upload of ${file.name}`} max={file.size} value={sentBytes} />}
      </span>
      <IconButton icon={X} label={`Remove ${file.name}`} onClick={cancel} />
    </li>
  );
}
