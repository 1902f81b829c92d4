import { api, call } from '../api/client';
import type { StoredFile } from '../api/types';
import { me } from '../state/directory';
import { putFile } from '../state/files';
import { FormDialog, openDialog } from '../ui/Dialog';

/** What has become of asking for the release of a file in quarantine. Until then, its uploader gets the button. */
export function ReleaseRequest({ file }: { file: StoredFile }) {
  if (file.scan_status !== 'error' || file.purpose !== 'attachment') return null;
  if (file.release_declined_at) return <small>An owner has declined to release it.</small>;
  if (file.release_requested_at) return <small>The owners have been asked to release it.</small>;
  if (file.uploaded_by !== me().id) return <small>Its uploader can ask the owners to release it.</small>;
  return (
    <span>
      <button type="button" class="button small" onClick={() => openDialog(<AskDialog file={file} />)}>
        Ask for release
      </button>
    </span>
  );
}

function AskDialog({ file }: { file: StoredFile }) {
  const ask = async () =>
    putFile(await call(api.POST('/files/{file_id}/release-request', { params: { path: { file_id: file.id } } })));
  return (
    <FormDialog title={`Ask for the release of ${file.original_name}?`} submit="Ask the owners" onSubmit={ask}>
      <p>
        The owners will see its name, size and type, why it is blocked, and that it is yours. Asking shows them neither
        the conversation nor what is in the file.
      </p>
    </FormDialog>
  );
}
