import { Copy, Download } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { StoredFile } from '../api/types';
import { currentFile } from '../state/files';
import { copy } from '../ui/actions';
import { Dialog } from '../ui/Dialog';
import { formatBytes } from '../ui/format';
import { Pending, useLoad } from '../ui/load';
import { downloadOf, fetchText } from './content';

/** Laying out more at once would stall a phone. */
const pageChars = 100_000;

/** The text that the server has extracted from a document, or why there is none. */
export function TextDialog({ file }: { file: StoredFile }) {
  const { text_status, text_failure } = currentFile(file);
  const loading = useLoad(() => fetchText(file), [], [text_status, text_failure]);
  const [shownChars, setShownChars] = useState(pageChars);
  const { text = '', detail } = loading.value ?? {};
  return (
    <Dialog title={file.original_name} look="wide">
      {!loading.value && <Pending of={loading} />}
      {detail && (
        <p class="callout" role="status">
          {detail}
        </p>
      )}
      {text && (
        <div class="extracted" dir="auto" tabIndex={0} role="group" aria-label="Text">
          {text.slice(0, shownChars)}
        </div>
      )}
      <div class="form-actions wrapping">
        {shownChars < text.length && (
          <button class="button" onClick={() => setShownChars(shownChars + pageChars)}>
            Show more
          </button>
        )}
        {text && (
          <button class="button" onClick={() => copy(text, 'Text')}>
            <Copy /> Copy text
          </button>
        )}
        <a class="button" {...downloadOf(file)}>
          <Download /> Download, {formatBytes(file.size_bytes)}
        </a>
      </div>
    </Dialog>
  );
}
