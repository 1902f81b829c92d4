import { Download, Trash2 } from 'lucide-preact';
import { useRef } from 'preact/hooks';
import { api, base, call, isNotFound } from '../api/client';
import type { Export, ExportCreate } from '../api/types';
import { myId, nameOf, placeName } from '../state/directory';
import { attempt } from '../ui/actions';
import { IconButton, Row, Rows } from '../ui/controls';
import { Pending } from '../ui/load';
import { useLive } from '../ui/useLive';
import './exports.css';
import { describeExport, isUnderWay } from './wording';

/** The server has one export for each requester and subject, so the subject names it. */
const idOf = ({ channel_id, user_id }: ExportCreate) => channel_id ?? user_id;

const titleOf = ({ channel_id, user_id }: ExportCreate) =>
  channel_id ? placeName(channel_id) : user_id === myId.value ? 'Your data' : `Data of ${nameOf(user_id)}`;

interface Props {
  /** The channels and people that can be exported here. */
  subjects: ExportCreate[];
  /** Also lists the exports that the person has asked for elsewhere. */
  withOthers?: boolean;
}

/** A row for each subject, with its export as the server has it. No page holds any state of an export. */
export function ExportRows({ subjects, withOthers }: Props) {
  const loading = useLive(async () => (await call(api.GET('/exports'))).items);
  const exports = loading.value;
  if (!exports) return <Pending of={loading} />;
  const others = withOthers ? exports.filter((made) => !subjects.some((subject) => idOf(subject) === idOf(made))) : [];
  return (
    <div class="exports">
      <Rows empty="There is no channel to export.">
        {[...subjects, ...others].map((subject) => (
          <ExportRow
            key={idOf(subject)}
            subject={subject}
            made={exports.find((made) => idOf(made) === idOf(subject))}
          />
        ))}
      </Rows>
    </div>
  );
}

/** Deletes or cancels an export. Another tab may have done so already. */
const remove = ({ id: export_id }: Export) =>
  call(api.DELETE('/exports/{export_id}', { params: { path: { export_id } } })).catch((error: unknown) => {
    if (!isNotFound(error)) throw error;
  });

function ExportRow({ subject, made }: { subject: ExportCreate; made?: Export }) {
  const { channel_id, user_id } = subject;
  // The server's list drops an export when it expires.
  const expiresAt = useRef<string>(undefined);
  if (made) expiresAt.current = made.expires_at;
  const expired = !made && !!expiresAt.current && Date.parse(expiresAt.current) <= Date.now();
  const underWay = made && isUnderWay(made);
  const title = titleOf(subject);
  const first = user_id === myId.value ? 'Export my data' : 'Export';
  const start = () => attempt(call(api.POST('/exports', { body: { channel_id, user_id } })));
  return (
    <Row
      title={title}
      detail={
        <>
          <span role="status">{made ? describeExport(made) : expired && 'The export has expired.'}</span>
          {underWay && <progress aria-label={`${title}: progress of the export`} max={100} value={made.percent} />}
        </>
      }
    >
      {made?.state === 'ready' && (
        <a class="button small primary" href={`${base}/exports/${made.id}/content`} download="">
          <Download /> Download
        </a>
      )}
      {underWay ? (
        <button key="cancel" type="button" class="button small" onClick={() => attempt(remove(made))}>
          Cancel export
        </button>
      ) : (
        <button key="start" type="button" class="button small" onClick={start}>
          {made || expired ? 'Export again' : first}
        </button>
      )}
      {made && !underWay && <IconButton icon={Trash2} label="Delete export" onClick={() => attempt(remove(made))} />}
    </Row>
  );
}
