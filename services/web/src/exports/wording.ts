import type { Export, ExportReason } from '../api/types';
import { count, formatBytes, formatMoment, formatWhen } from '../ui/format';

const reasons: Record<ExportReason, string> = {
  content_removed: 'A message or a file in it has been removed since.',
  person_erased: 'A person has been erased since.',
  access_lost: 'You no longer have access to all that was in it.',
  storage_full: 'The server has no room for it. Tell an owner.',
  storage_unavailable: 'The server could not reach its file store.',
  file_lost: 'The file store no longer has it.',
  internal: 'Something went wrong on the server. Tell an owner if it keeps failing.',
};

export const isUnderWay = ({ state }: Export) => state === 'queued' || state === 'running';

/** A newer server may give a reason that has no sentence here. */
const why = ({ reason }: Export) => (reason && reason in reasons ? ` ${reasons[reason]}` : '');

/** Says how an export stands. */
export function describeExport(made: Export): string {
  const contents = `${count(made.message_count, 'message')} and ${count(made.file_count, 'file')}`;
  switch (made.state) {
    case 'queued':
      return 'Waiting to start. You can close this page meanwhile.';
    case 'running':
      return 'Being made. You can close this page meanwhile.';
    case 'ready':
      return `Ready: ${contents} as of ${formatWhen(made.created_at)}, ${formatBytes(made.size_bytes ?? 0)}.${made.expires_at ? ` It expires on ${formatMoment(made.expires_at)}.` : ''}`;
    case 'failed':
      return `Failed.${why(made)}`;
    case 'withdrawn':
      return `Withdrawn.${why(made)}`;
  }
}
