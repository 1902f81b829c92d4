import type { StoredFile, TextFailure } from '../api/types';
import { openDialog } from '../ui/Dialog';
import { FileLink } from './FileFace';
import { TextDialog } from './lazy';

const noTextBecause: Record<TextFailure, string> = {
  too_large: 'No text: the file is too large to read.',
  too_complex: 'No text: the file unpacks to too much.',
  timeout: 'No text: reading it took too long.',
  out_of_memory: 'No text: reading it took too much memory.',
  damaged: 'No text: the file is damaged.',
  encrypted: 'No text: the file needs a password.',
  unknown_encoding: 'No text: its encoding is not known.',
  no_text: 'No text: it may consist of images, as a scan does.',
  tool_missing: 'No text yet: the server lacks the program that reads PDF.',
  server_error: 'No text yet: the server failed, and will try again.',
};

function whyNoText({ text_status, text_failure }: StoredFile): string | undefined {
  if (text_status === 'unsupported') return 'No text: the server cannot read this format.';
  return text_failure && noTextBecause[text_failure];
}

/** A document, with the way to its text or the reason why it has none. */
export function DocumentFile({ file }: { file: StoredFile }) {
  return (
    <div class="file-card">
      <FileLink file={file} />
      <div class="file-foot">
        {whyNoText(file) ?? (
          <button class="link" onClick={() => openDialog(<TextDialog file={file} />)}>
            Show text<span class="unseen"> of {file.original_name}</span>
          </button>
        )}
      </div>
    </div>
  );
}
