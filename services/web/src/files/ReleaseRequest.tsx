import { api, call } from '../api/client';
import type { StoredFile } from '../api/types';
import { me } from '../state/directory';
import { putFile } from '../state/files';
import { confirmThen, FormDialog, openDialog } from '../ui/Dialog';

/** Lets an owner release a file from quarantine, once they have been told the risk. */
export const confirmRelease = (file_id: string, name: string) =>
  confirmThen(
    `Release ${name}?`,
    'It has not passed the check for malware. Everyone who can read its message will be able to download it, ' +
      'including agents.',
    'Release',
    () => call(api.POST('/files/{file_id}/release', { params: { path: { file_id } } })),
  );

/** An owner may release a file in quarantine. Others see what has become of asking for that, or its uploader asks. */
export function ReleaseRequest({ file }: { file: StoredFile }) {
  if (file.scan_status !== 'error' || file.purpose !== 'attachment') return null;
  if (me().owner)
    return (
      <span>
        <button type="button" class="button small" onClick={() => confirmRelease(file.id, file.original_name)}>
          Release
        </button>
      </span>
    );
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
