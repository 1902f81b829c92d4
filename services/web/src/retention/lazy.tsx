// Readers need only ./notes.tsx. The rest of this folder is loaded on first use.
import { Dialog } from '../ui/Dialog';
import { lazy } from '../ui/lazy';

export const RetentionDialog = lazy(
  async () => (await import('./RetentionDialog')).RetentionDialog,
  (notice) => <Dialog title="Retention">{notice}</Dialog>,
);
