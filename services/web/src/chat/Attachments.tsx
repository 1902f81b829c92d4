import { Download, FileText, FileX, ShieldAlert } from 'lucide-preact';
import { api, ApiError, base, call, explain } from '../api/client';
import type { FailureReason, StoredFile } from '../api/types';
import { currentFile, fileChanged, isServable } from '../state/files';
import { toast } from '../ui/actions';
import { Dialog, openDialog } from '../ui/Dialog';
import { classes, formatBytes } from '../ui/format';
import { Spinner } from '../ui/load';

const previewBox = { width: 360, height: 260 };

const blockedBecause: Record<FailureReason, string> = {
  size_mismatch: 'it arrived incomplete. Send it again.',
  checksum_mismatch: 'it was damaged on the way. Send it again.',
  file_type_denied: 'this type of file is not allowed here.',
  aborted: 'the upload was cancelled.',
  expired: 'the upload was not finished in time.',
  malware_detected: 'malware was found in it.',
  encrypted: 'it is encrypted and cannot be checked. An owner can release it.',
  scan_limits_exceeded: 'it is too large or too deeply packed to check. An owner can release it.',
  scan_failed: 'the check failed. An owner can release it.',
  suspicious: 'the virus scanner finds it suspicious.',
};

/** Checking, ready, lost, or blocked and why. */
export function fileState(file: StoredFile): string {
  if (file.lost) return `Lost: the file store no longer has it${file.thumbnails.length ? ', or its preview' : ''}.`;
  if (isServable(file))
    return `${formatBytes(file.size_bytes)} · ${file.scan_status === 'clean' ? 'Ready' : 'Ready, not scanned'}`;
  if (file.failure_reason) return `Blocked: ${blockedBecause[file.failure_reason]}`;
  return file.wait_reason ? `Waiting for the check. ${file.wait_reason}` : 'Checking';
}

const contentUrl = (file: StoredFile) => `${base}/files/${file.id}/content`;

/** A browser tells the page nothing of a download that fails, so a click also asks for the first byte. */
function reportFailedDownload(file: StoredFile): void {
  const params = { path: { file_id: file.id } };
  call(
    api.GET('/files/{file_id}/content', {
      params,
      headers: { Range: 'bytes=0-0' },
      parseAs: 'stream',
      cache: 'no-store',
    }),
  ).then(
    (body) => body?.cancel(),
    (error: unknown) => {
      if (error instanceof ApiError && error.reason === 'file_lost') fileChanged({ ...file, lost: true });
      toast(explain(error));
    },
  );
}

export function FileFace({ file }: { file: StoredFile }) {
  const faulty = (!!file.lost || (!isServable(file) && file.failure_reason)) && 'bad';
  const thumbnail = isServable(file) && !file.lost && file.thumbnails.find(({ size }) => size === 'small');
  return (
    <>
      <span class={classes('file-icon', faulty)}>
        {thumbnail ? (
          <img src={thumbnail.url} alt="" />
        ) : file.lost ? (
          <FileX />
        ) : faulty ? (
          <ShieldAlert />
        ) : isServable(file) ? (
          <FileText />
        ) : (
          <Spinner />
        )}
      </span>
      <span class="file-text">
        <b>{file.original_name}</b>
        <small class={classes(faulty)}>{fileState(file)}</small>
      </span>
    </>
  );
}

export function Attachments({ files }: { files: StoredFile[] }) {
  if (!files.length) return null;
  return (
    <div class="attachments">
      {files.map((file) => (
        <Attachment key={file.id} file={currentFile(file)} />
      ))}
    </div>
  );
}

function Attachment({ file }: { file: StoredFile }) {
  if (!isServable(file))
    return (
      <div class="file">
        <FileFace file={file} />
      </div>
    );
  const large = file.thumbnails.find(({ size }) => size === 'large');
  // A lost file stays a link, because it may have been put back since, or only its preview may be gone.
  if (!large || file.lost) {
    return (
      <a class="file" href={contentUrl(file)} download={file.original_name} onClick={() => reportFailedDownload(file)}>
        <FileFace file={file} />
        {!file.lost && <Download />}
      </a>
    );
  }
  // The size is set before the image loads, so that nothing below it moves.
  const scale = Math.min(1, previewBox.width / large.width, previewBox.height / large.height);
  return (
    <button class="image" onClick={() => openDialog(<ImageDialog file={file} />)}>
      <img
        src={large.url}
        alt={file.original_name}
        loading="lazy"
        width={Math.ceil(large.width * scale)}
        height={Math.ceil(large.height * scale)}
      />
    </button>
  );
}

function ImageDialog({ file }: { file: StoredFile }) {
  return (
    <Dialog title={file.original_name} look="wide">
      <img class="full-image" src={contentUrl(file)} alt={file.original_name} />
      <div class="form-actions">
        <a
          class="button"
          href={contentUrl(file)}
          download={file.original_name}
          onClick={() => reportFailedDownload(file)}
        >
          <Download /> Download, {formatBytes(file.size_bytes)}
        </a>
      </div>
    </Dialog>
  );
}
