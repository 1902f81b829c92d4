import type { StoredFile } from '../api/types';
import { useSeen } from '../ui/useSeen';
import { FileLink } from './FileFace';
import { TextPreview } from './lazy';

const firstLines = 8;
const usualLineBytes = 40;

/** A text file with its first lines, which are fetched once it is in view. */
export function TextFile({ file }: { file: StoredFile }) {
  const [card, seen] = useSeen<HTMLDivElement>();
  // The room is kept until the lines are there, so that what is below them seldom moves.
  const expectedLines = Math.min(firstLines, Math.ceil(file.size_bytes / usualLineBytes));
  return (
    <div class="file-card" ref={card}>
      <FileLink file={file} />
      <div
        class="preview"
        aria-live="off"
        style={{ '--lines': expectedLines, '--more': +(expectedLines === firstLines) }}
      >
        {seen && <TextPreview file={file} firstLines={firstLines} />}
      </div>
    </div>
  );
}
