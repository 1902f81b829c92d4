import { Dialog } from '../ui/Dialog';
import { lazy } from '../ui/lazy';

export const ExportDialog = lazy(
  async () => (await import('./ExportDialog')).ExportDialog,
  (notice) => <Dialog title="Not loaded yet">{notice}</Dialog>,
);
