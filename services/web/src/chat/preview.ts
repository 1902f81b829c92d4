import type { Message } from '../api/types';
import { plainText } from '../markdown/render';
import { currentFile } from '../state/files';
import { formatTimer } from '../ui/format';

/** The start of a transcript that is enough for one line. */
const transcriptChars = 300;

/** Whether a person or an agent wrote or spoke a message, which can then be edited, quoted and reacted to. */
export const isWritten = (message: Message) => message.kind === 'text' || message.kind === 'voice';

/** Names a voice message by its length. */
export const voiceLabel = (durationMs?: number) =>
  durationMs ? `Voice message (${formatTimer(Math.round(durationMs / 1000))})` : 'Voice message';

/** A message in one line of plain text. */
export function preview(message: Message): string {
  if (message.deleted_at) return 'This message was deleted.';
  const text = plainText(message.content_md);
  const files = message.attachments.map(({ file }) => file);
  if (message.kind !== 'voice') return text || files.map((file) => file.original_name).join(', ');
  const sound = files[0] && currentFile(files[0]);
  const words = text || sound?.transcript?.text?.slice(0, transcriptChars).replace(/\s+/g, ' ').trim();
  return voiceLabel(sound?.duration_ms) + (words ? `: ${words}` : '');
}
