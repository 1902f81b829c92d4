import type { ComponentChildren } from 'preact';
import { api, call } from '../api/client';
import type { Storage as StorageState, StoredFile } from '../api/types';
import { fileState } from '../files/FileFace';
import { messagePath } from '../router';
import { principal } from '../state/directory';
import { Row, Rows, Section } from '../ui/controls';
import { confirmThen } from '../ui/Dialog';
import { count, formatBytes, formatMoment } from '../ui/format';
import { Paged, Pending, useFresh } from '../ui/load';

const largestFiles = 10;

export function Storage() {
  const loading = useFresh(() => call(api.GET('/storage')));
  const release = (file: StoredFile) =>
    confirmThen(
      `Release ${file.original_name}?`,
      'It was not checked for malware. Everyone who can read its message will be able to download it.',
      'Release',
      () => call(api.POST('/files/{file_id}/release', { params: { path: { file_id: file.id } } })),
    );
  return (
    <>
      <Section title="Scanner and disk">
        {loading.value ? <Overview storage={loading.value} /> : <Pending of={loading} />}
      </Section>
      <Section
        title="Quarantine"
        about="Files that could not be checked. Nobody can download them until an owner releases them."
      >
        <Paged list={(page) => api.GET('/files', { params: { query: { ...page, scan_status: 'error' } } })}>
          {(files) => (
            <Rows empty="Nothing is in quarantine.">
              {files.map((file) => (
                <FileRow key={file.id} file={file}>
                  <button class="button small" onClick={() => release(file)}>
                    Release
                  </button>
                </FileRow>
              ))}
            </Rows>
          )}
        </Paged>
      </Section>
      <Section
        title="Largest files"
        about="To free its space, open a file's message and delete that. Other people's direct messages are not listed."
      >
        <Paged
          list={(page) => api.GET('/files', { params: { query: { ...page, sort: 'size', limit: largestFiles } } })}
        >
          {(files) => (
            <Rows empty="No files have been sent yet.">
              {files.map((file) => (
                <FileRow key={file.id} file={file}>
                  {formatBytes(file.size_bytes)}
                </FileRow>
              ))}
            </Rows>
          )}
        </Paged>
      </Section>
    </>
  );
}

function Overview({ storage }: { storage: StorageState }) {
  const { scanner, free_bytes: free } = storage;
  const state = scanner.mode === 'off' ? 'Off' : scanner.ready ? 'Ready' : 'Not ready';
  return (
    <>
      <dl class="figures">
        <Figure name="Scanner" value={state}>
          {scanner.signatures_at && `Signatures of ${formatMoment(scanner.signatures_at)}`}
        </Figure>
        <Figure name="Waiting for the check" value={count(storage.pending_count, 'file')} />
        <Figure name="Stored" value={formatBytes(storage.used_bytes)}>
          {count(storage.file_count, 'file')}
        </Figure>
        <Figure name="Free" value={free === undefined ? 'In S3' : formatBytes(free)} />
      </dl>
      {storeProblems(storage).map((problem) => (
        <p key={problem} class="callout bad">
          {problem}
        </p>
      ))}
      {scanner.detail && <p class="callout warn">{scanner.detail}</p>}
      {storage.low_space && (
        <p class="callout bad">
          The disk is nearly full, so uploads are refused or soon will be. Delete large files or add space.
        </p>
      )}
    </>
  );
}

const storeStates: Record<Exclude<StorageState['store_state'], 'owned'>, string> = {
  foreign:
    'The file store belongs to another instance. Deleted files stay in it, and the other instance may delete ' +
    'files that are still needed here. Run bothy doctor on the server.',
  absent:
    'The file store is empty or not the right one: its disk may not be mounted. Files cannot be uploaded, ' +
    'downloaded or erased. Run bothy doctor on the server.',
  unreachable: 'The file store does not answer. Run bothy doctor on the server.',
};

function storeProblems({ store_state: state, lost_count: lost, undeleted_count: undeleted }: StorageState): string[] {
  const problems = state === 'owned' ? [] : [storeStates[state]];
  if (lost > 0) {
    problems.push(`The file store has lost ${count(lost, 'file')}. Run bothy doctor on the server to see which.`);
  }
  if (undeleted > 0) {
    problems.push(
      `The file store refuses to erase bytes of ${count(undeleted, 'file')}, so deleted content is still there. ` +
        'Its key may lack the right to delete old versions, or they are locked. Run bothy doctor on the server.',
    );
  }
  return problems;
}

function Figure({ name, value, children }: { name: string; value: string; children?: ComponentChildren }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <b>{value}</b>
        {children}
      </dd>
    </div>
  );
}

function FileRow({ file, children }: { file: StoredFile; children: ComponentChildren }) {
  const facts = [
    principal(file.uploaded_by)?.display_name,
    formatMoment(file.created_at),
    (!!file.lost || file.failure_reason) && fileState(file),
  ];
  return (
    <Row
      title={file.original_name}
      href={file.message_id && messagePath(file.message_id)}
      detail={facts.filter(Boolean).join(' · ')}
    >
      {children}
    </Row>
  );
}
