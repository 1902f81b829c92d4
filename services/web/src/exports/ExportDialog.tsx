import type { ExportCreate } from '../api/types';
import { Section } from '../ui/controls';
import { Dialog } from '../ui/Dialog';
import { myId } from '../state/directory';
import { ExportRows } from './ExportRows';

const form = 'as pages for any browser and as JSON for programs';

/** Says what an export holds, above its row. */
export function ExportPanel({ subject }: { subject: ExportCreate }) {
  return (
    <div class="form">
      <p class="muted">
        {subject.channel_id
          ? `A zip of all messages, threads and files, ${form}.`
          : `A zip of this person’s account, messages and files, ${form}. It leaves out what only they see, such as their drafts and their direct conversations with others.`}{' '}
        Only you can download it. You also find it under Your settings.
      </p>
      <ExportRows subjects={[subject]} />
    </div>
  );
}

export function ExportDialog({ title, subject }: { title: string; subject: ExportCreate }) {
  return (
    <Dialog title={title} look="wide">
      <ExportPanel subject={subject} />
    </Dialog>
  );
}

/** The part of the settings with the person's own data, and all other exports that they have asked for. */
export function YourExports() {
  return (
    <Section
      title="Exports"
      about={`Get a zip of your account, your messages and your files, ${form}. Only you can download it.`}
    >
      <ExportRows subjects={[{ user_id: myId.value }]} withOthers />
    </Section>
  );
}
